"""A progress bar for one stage of a run."""

import sys
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from tqdm import tqdm


@HOOKS.register_module()
class ProgressHook(Hook):
    """`later_work` is the cost of the stages still to come, as a multiple of this one's."""

    def __init__(self, label: str, later_work: float = 0) -> None:
        self.label, self.later_work = label, later_work
        self._bar: Any = None

    @master_only
    def before_train(self, runner: Runner) -> None:
        self._start(runner.max_iters, runner.iter, "step")

    @master_only
    def before_test(self, runner: Runner) -> None:
        self._start(len(runner.test_dataloader.dataset), 0, "image")

    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        self._advance(1)

    def after_test_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        self._advance(runner.test_dataloader.batch_size * runner.world_size)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _start(self, total: int, done: int, unit: str) -> None:
        interval = 0.2 if sys.stderr.isatty() else 30  # keep log files short
        self._bar = tqdm(
            desc=self.label,
            total=total,
            initial=done,
            unit=unit,
            mininterval=interval,
            maxinterval=interval,
            smoothing=0,
        )

    @master_only
    def _advance(self, amount: int) -> None:
        bar = self._bar
        if bar.disable:  # by TQDM_DISABLE
            return
        done = min(bar.n + amount, bar.total)
        pace = bar.format_dict["elapsed"] / (done - bar.initial)
        left = pace * (bar.total - done + bar.total * self.later_work)
        if self.later_work:
            bar.set_postfix_str(f"run: about {max(1, round(left / 60))} min left", refresh=False)
        bar.update(done - bar.n)
