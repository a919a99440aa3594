"""What a training leaves behind: checkpoints that load without running code."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..errors import InputError
from ..models.base import unwrapped
from ..store.files import write_text
from ..store.weights import WEIGHTS_FILE, write_checkpoint

CONFIG_FILE = "config.py"
WEIGHTS_FORMAT = 1
_CHECK_INTERVAL = 10


@HOOKS.register_module()
class FinalWeightsHook(Hook):
    """Ends a training with `weights.pth` and `config.py` in the work directory.

    One that diverges is stopped early, and leaves neither.
    """

    priority = "LOWEST"

    def after_train_iter(self, runner: Runner, *_: Any, outputs: dict, **__: Any) -> None:
        # Not at every step, which would make a GPU wait.
        if self.every_n_train_iters(runner, _CHECK_INTERVAL) and "loss" in outputs:
            _require_finite([outputs["loss"]])

    @master_only
    def after_train(self, runner: Runner) -> None:
        model = unwrapped(runner.model)
        state = {key: value.cpu() for key, value in model.state_dict().items()}
        _require_finite(state.values())
        meta = dict(format=WEIGHTS_FORMAT, dataset_meta=runner.train_dataloader.dataset.metainfo)
        folder = Path(runner.work_dir)
        write_text(folder / CONFIG_FILE, Config(runner.cfg.to_dict()).pretty_text)
        write_checkpoint(folder / WEIGHTS_FILE, dict(meta=meta, state_dict=state))


def _require_finite(values: Iterable[torch.Tensor]) -> None:
    if not all(torch.isfinite(value).all() for value in values):
        raise InputError("Training diverged. Lower optim_wrapper.optimizer.lr with --cfg-options.")
