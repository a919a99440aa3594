"""What a training leaves behind: checkpoints that load without running code."""

from pathlib import Path

import torch
from mmengine.config import Config
from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..models.base import unwrapped
from ..store.files import write_text
from ..store.weights import WEIGHTS_FILE, write_checkpoint

CONFIG_FILE = "config.py"
WEIGHTS_FORMAT = 1


@HOOKS.register_module()
class FinalWeightsHook(Hook):
    """Ends a training with `weights.pth` and `config.py` in the work directory."""

    priority = "LOWEST"

    @master_only
    def after_train(self, runner: Runner) -> None:
        model = unwrapped(runner.model)
        state = {key: value.cpu() for key, value in model.state_dict().items()}
        if not all(torch.isfinite(value).all() for value in state.values()):
            raise RuntimeError("Training diverged: the weights are not finite. Lower the rate.")
        meta = dict(format=WEIGHTS_FORMAT, dataset_meta=runner.train_dataloader.dataset.metainfo)
        folder = Path(runner.work_dir)
        write_text(folder / CONFIG_FILE, Config(runner.cfg.to_dict()).pretty_text)
        write_checkpoint(folder / WEIGHTS_FILE, dict(meta=meta, state_dict=state))
