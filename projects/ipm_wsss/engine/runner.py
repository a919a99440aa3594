"""The Runner that our configs name as their `runner_type`, and the two things that it does."""

import logging
import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.hooks import CheckpointHook
from mmengine.logging import MMLogger
from mmengine.runner import find_latest_checkpoint
from mmseg.registry import RUNNERS
from torch import nn

from ..models.base import unwrapped
from ..store.shelf import RESUME_FILE
from ..store.weights import read_checkpoint
from .checkpoints import load_for_classes, load_for_test
from .config import changed
from .device import on_device
from .loaders import fit_loaders
from .portable_runner import PortableRunner, launcher
from .progress_hook import ProgressHook
from .settings import check_settings
from .wiring import folder_of, wired


def prepared(config: Config, action: str) -> Config:
    """Checked, wired and fitted to this machine."""
    check_settings(config)
    config = wired(config, action)
    fit_loaders(config)
    return config


@RUNNERS.register_module()
class StageRunner(PortableRunner):
    """`declared` is the config as it was given, in which one `data_root` still moves every path."""

    declared: Config

    @classmethod
    def from_cfg(cls, cfg: Config, action: str = "train") -> "StageRunner":
        declared = changed(cfg)
        # MMSegmentation's scripts put in this folder where neither config nor user gives one.
        if declared.get("work_dir") == os.path.join("./work_dirs", Path(cfg.filename or "").stem):
            declared.pop("work_dir")
        config = prepared(declared, action)
        config.work_dir = config.get("work_dir") or str(_work_dir(config, action))
        config.launcher = launcher(config.get("launcher"))
        config.experiment_name = f"{Path(config.work_dir).name}_{action}_{os.urandom(4).hex()}"
        runner = super().from_cfg(config)
        runner.declared = declared
        return runner

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        logger = super().build_logger(*args, **kwargs)
        if "progress" in self.cfg.get("default_hooks", {}):  # the bar takes the log's place
            for handler in logger.handlers:
                if not isinstance(handler, logging.FileHandler):
                    handler.setLevel(logging.ERROR)
        return logger

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if not self.cfg.train_cfg:  # testing needs no DDP, which refuses a frozen model
            return on_device(model)
        return super().wrap_model(model_wrapper_cfg, model)

    def dump_config(self) -> None:
        """The log folder has a copy, and a finished training writes `config.py`."""

    def load_or_resume(self) -> None:
        if not self.cfg.train_cfg:
            return load_for_test(self, self.cfg)
        given, own = self.cfg.get("load_from"), Path(self.work_dir, RESUME_FILE)
        if self.cfg.get("resume"):
            named = given and "optimizer" in read_checkpoint(given) and given
            if point := named or (own.exists() and str(own)) or self._stock_checkpoint():
                return self.resume(point)
            self.logger.warning(f"There is nothing to resume from in {self.work_dir}.")
        if given:
            self.load_checkpoint(given)

    def load_checkpoint(self, filename: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if self.cfg.get("resume") and filename == self._stock_checkpoint():
            return super().load_checkpoint(filename, *args, **kwargs)
        classes = self.train_dataloader.dataset.metainfo["classes"]
        checkpoint = load_for_classes(unwrapped(self.model), filename, classes)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        return checkpoint

    def _stock_checkpoint(self) -> str | None:
        """The last of MMEngine's own hook, if the config uses that. It holds more than tensors."""
        in_use = any(isinstance(hook, CheckpointHook) for hook in self.hooks)
        return find_latest_checkpoint(self.work_dir) if in_use else None

    def train(self) -> nn.Module:
        return self._closing_bars(super().train)

    def test(self) -> dict[str, float]:
        return self._closing_bars(super().test)

    def close(self) -> None:
        """Closes its log, and frees its model and its loaders' workers. It is then of no use.

        Its loops and hooks point back at it, so otherwise they would wait for a full collection.
        """
        for handler in [h for h in self.logger.handlers if isinstance(h, logging.FileHandler)]:
            self.logger.removeHandler(handler)
            handler.close()
        self.__dict__.clear()

    def _closing_bars(self, work: Callable[[], Any]) -> Any:
        """An error's message must start on a line of its own."""
        try:
            return work()
        finally:
            for hook in self.hooks:
                if isinstance(hook, ProgressHook):
                    hook.close()


def _work_dir(config: Config, action: str) -> Path:
    if action == "train":
        return folder_of(config, config.train_output)
    return Path(config.run_dir, "logs", (config.get("test_output") or {}).get("stage", "test"))


def train(config: Config) -> None:
    """Train, and leave `weights.pth` in the config's work directory."""
    with closing(StageRunner.from_cfg(config, "train")) as runner:
        runner.train()


def test(config: Config) -> dict[str, float]:
    """Predict with the checkpoint in `load_from`, run the hooks, and return the metrics."""
    with closing(StageRunner.from_cfg(config, "test")) as runner:
        return runner.test()
