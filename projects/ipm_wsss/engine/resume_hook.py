"""The checkpoint that an interrupted training goes on from."""

from pathlib import Path
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..models.base import unwrapped
from ..store.weights import write_checkpoint

RESUME_FILE = "resume.pth"


@HOOKS.register_module()
class ResumePointHook(Hook):
    """Replaces `resume.pth` whole every `interval` steps.

    MMEngine's CheckpointHook deletes the old file before it writes the new one, remembers it by
    an absolute path, and pickles the log.
    """

    priority = "VERY_LOW"

    def __init__(self, interval: int = 200) -> None:
        self.interval = interval

    @master_only
    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        if not self.every_n_train_iters(runner, self.interval):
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
