"""The checkpoint that an interrupted training goes on from."""

from pathlib import Path
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..models.base import unwrapped
from ..ranges import Count
from ..store.shelf import RESUME_FILE
from ..store.weights import write_checkpoint


@HOOKS.register_module()
class ResumePointHook(Hook):
    """Replaces `resume.pth` whole every `interval` steps and, with `save_last`, after the last.

    MMEngine's CheckpointHook deletes the old file before it writes the new one, remembers it by
    an absolute path, and pickles the log.
    """

    priority = "VERY_LOW"

    def __init__(self, interval: Count = 200, save_last: bool = True) -> None:
        self.interval, self.save_last = interval, save_last

    @master_only
    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        last = self.save_last and self.is_last_train_iter(runner)
        if not (last or self.every_n_train_iters(runner, self.interval)):
            return
        metainfo = runner.train_dataloader.dataset.metainfo
        checkpoint = dict(
            meta=dict(epoch=runner.epoch, iter=runner.iter + 1, dataset_meta=metainfo),
            state_dict=unwrapped(runner.model).state_dict(),
            optimizer=runner.optim_wrapper.state_dict(),
            param_schedulers=[each.state_dict() for each in runner.param_schedulers or ()],
            message_hub=dict(log_scalars={}, runtime_info={}, resumed_keys={}),
        )
        write_checkpoint(Path(runner.work_dir) / RESUME_FILE, checkpoint)
