"""Stops a training whose numbers are no longer finite."""

from collections.abc import Iterable
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..errors import InputError

_INTERVAL = 10  # a check at every step would make a GPU wait


@HOOKS.register_module()
class DivergenceHook(Hook):
    """It comes before the hooks that save, so a diverged training leaves no weights."""

    def after_train_iter(self, runner: Runner, *_: Any, outputs: dict, **__: Any) -> None:
        if self.every_n_train_iters(runner, _INTERVAL) or self.is_last_train_iter(runner):
            _require_finite(outputs.values())

    def after_train(self, runner: Runner) -> None:
        _require_finite(runner.model.state_dict().values())


def _require_finite(values: Iterable[torch.Tensor]) -> None:
    if not all(torch.isfinite(value).all() for value in values):
        raise InputError("Training diverged. Lower optim_wrapper.optimizer.lr with --cfg-options.")
