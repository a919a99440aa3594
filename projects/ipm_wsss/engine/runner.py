"""MMEngine's Runner, made safe and strict, and the two things that it is asked to do."""

import atexit
import gc
import logging
import os
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dist import is_distributed
from mmengine.logging import MMLogger
from mmengine.model import MMDistributedDataParallel
from mmengine.registry import init_default_scope
from mmengine.runner import Runner
from mmengine.utils import import_modules_from_strings
from mmseg.registry import DATASETS
from torch import nn

from ..errors import InputError, some
from ..models.base import unwrapped
from ..store.weights import load_weights
from .config import set_num_classes
from .resume_hook import RESUME_FILE


def on_gpu() -> bool:
    """Not MMEngine's choice of device: Apple's GPUs lack float64 and sparse products."""
    return torch.cuda.is_available()


def _leave_process_group() -> None:
    """End gloo's threads now: one that frees a tensor while Python shuts down aborts it."""
    gc.collect()  # the finished runner is a cycle, and its DDP keeps the group alive
    if is_distributed():
        torch.distributed.destroy_process_group()


class StageRunner(Runner):
    def setup_env(self, env_cfg: dict) -> None:
        if self.distributed and not is_distributed() and not on_gpu():
            torch.distributed.init_process_group("gloo")  # MMEngine's own set-up wants a GPU
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Multi-processing start method")  # in a spawned rank
            super().setup_env(env_cfg)
        if self.distributed:
            atexit.register(_leave_process_group)

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        logger = super().build_logger(*args, **kwargs)
        if "progress" in self.cfg.get("default_hooks", {}):  # the bar takes the log's place
            for handler in logger.handlers:
                if not isinstance(handler, logging.FileHandler):
                    handler.setLevel(logging.ERROR)
        return logger

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if self._train_loop is None:  # testing needs no DDP, which refuses a frozen model
            return model.to("cuda" if on_gpu() else "cpu")
        if on_gpu():
            return super().wrap_model(model_wrapper_cfg, model)
        return (
            MMDistributedDataParallel(model, broadcast_buffers=False) if self.distributed else model
        )

    def dump_config(self) -> None:
        """The log folder has a copy, and a finished training writes `config.py`."""

    def load_or_resume(self) -> None:
        resume_point = Path(self.work_dir, RESUME_FILE)
        if self._resume and resume_point.exists():
            self.resume(str(resume_point))
        elif self._load_from:
            self.load_checkpoint(self._load_from)

    def load_checkpoint(self, filename: str, *_: Any, **__: Any) -> dict[str, Any]:
        """Unlike MMEngine's, this runs no code from the file and leaves no weight random."""
        model = unwrapped(self.model)
        checkpoint = load_weights(model, filename)
        meta = checkpoint.get("meta", {})
        meta.pop("config", None)  # resume() would execute it
        loader = self.test_dataloader if self._train_loop is None else self.train_dataloader
        ours = list(loader.dataset.metainfo["classes"])
        theirs = list(meta.get("dataset_meta", {}).get("classes", ours))
        if theirs != ours:
            raise InputError(
                f"{filename} was trained for other classes ({some(theirs)}) "
                f"than the data has ({some(ours)})."
            )
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        self._has_loaded = True
        return checkpoint


def train(config: Config) -> None:
    """Train, and leave `weights.pth` in the config's `work_dir`."""
    _build_runner(config, "train").train()


def test(config: Config) -> dict[str, float]:
    """Predict with the checkpoint in `load_from`, run the hooks, and return the metrics."""
    runner = _build_runner(config, "test")
    if not hasattr(runner.model, "predict"):
        raise InputError("This model makes no masks by itself. Test the config that uses it.")
    if not config.get("load_from"):
        if getattr(runner.model, "needs_checkpoint", True):
            raise InputError("This config needs a checkpoint: the weights.pth from its training.")
        runner.model.init_weights()
    return runner.test()


def import_modules(config: Config) -> None:
    """Make the names in `config` known to the registries."""
    # Importing these announces optional packages and compiled ops, none of which we use.
    with redirect_stdout(None), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import_modules_from_strings(["mmseg.datasets", "mmseg.models"])
    import_modules_from_strings(**config.custom_imports)
    init_default_scope(config.default_scope)


_THREADS_PER_WORKER = 6
_KEYS = dict(
    train=("train_dataloader", "train_cfg", "optim_wrapper", "param_scheduler"),
    test=("test_dataloader", "test_cfg", "test_evaluator"),
)


def _build_runner(config: Config, action: str) -> StageRunner:
    loader = config.get(f"{action}_dataloader")
    if not loader:
        raise InputError(f"This config has nothing to {action}: it has no {action}_dataloader.")
    import_modules(config)
    if config.get("vis_backend"):
        backends = [dict(type="LocalVisBackend"), dict(type=config.vis_backend)]
        config.visualizer = dict(type="Visualizer", vis_backends=backends)
    if config.get("tags_file"):
        loader["dataset"]["tags_file"] = config.tags_file
    classes = DATASETS.build(loader["dataset"]).metainfo["classes"]
    set_num_classes(config.model, len(classes))
    if not on_gpu():  # on a few cores, workers only get in the network's way
        spare = torch.get_num_threads() // _THREADS_PER_WORKER
        loader["num_workers"] = min(loader.get("num_workers", 0), spare)
    config.launcher = "pytorch" if int(os.environ.get("WORLD_SIZE", 1)) > 1 else "none"

    unused = _KEYS["test" if action == "train" else "train"]
    used = {key: value for key, value in config.to_dict().items() if key not in unused}
    narrowed = Config(used, format_python_code=False)  # the logs print it often, and yapf is slow
    narrowed.experiment_name = f"{Path(config.work_dir).name}_{action}_{os.urandom(4).hex()}"
    runner = StageRunner.from_cfg(narrowed)
    runner.cfg = Config(config.to_dict(), format_python_code=False)
    return runner
