"""What a training leaves behind: checkpoints that load without running code."""

from pathlib import Path

from mmengine.config import Config
from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..errors import InputError
from ..models.base import unwrapped
from ..store.files import is_whole, write_text
from ..store.shelf import CONFIG_FILE, WEIGHTS_FILE
from ..store.weights import WEIGHTS_FORMAT, read_checkpoint, write_checkpoint
from .config import changed, config_text, fit_to_classes


def trained_config(config: Config, num_classes: int, has_background: bool) -> str:
    """The text of `config.py`: `mmseg.apis.init_model` builds the model from it as it stands."""
    config = changed(config)
    for key in ("work_dir", "resume", "launcher"):  # they belong to one command
        config.pop(key, None)
    fit_to_classes(config.model, num_classes, has_background)
    return config_text(config)


@HOOKS.register_module()
class FinalWeightsHook(Hook):
    """Ends a training with `weights.pth` and, `with_config`, `config.py` in the work directory."""

    priority = "LOWEST"

    def __init__(self, with_config: bool = True) -> None:
        self.with_config = with_config

    def before_train(self, runner: Runner) -> None:
        file, method = Path(runner.work_dir, WEIGHTS_FILE), runner.cfg.get("method")
        if method and file.is_file() and is_whole(file):
            other = read_checkpoint(file).get("meta", {}).get("method") or method
            if other != method:
                raise InputError(
                    f"{file} was trained by {other}, and {method} would overwrite it. "
                    "Give each method a run_dir of its own."
                )

    @master_only
    def after_train(self, runner: Runner) -> None:
        state = {key: value.cpu() for key, value in unwrapped(runner.model).state_dict().items()}
        data, folder = runner.train_dataloader.dataset.metainfo, Path(runner.work_dir)
        if self.with_config:
            declared = getattr(runner, "declared", runner.cfg)
            text = trained_config(declared, len(data["classes"]), data.get("has_background", True))
            write_text(folder / CONFIG_FILE, text)
        meta = dict(format=WEIGHTS_FORMAT, dataset_meta=data, method=runner.cfg.get("method"))
        write_checkpoint(folder / WEIGHTS_FILE, dict(meta=meta, state_dict=state))
