"""MMEngine's Runner, able to share work among processes on CPUs as well as on GPUs."""

import atexit
import gc
import os
import warnings
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dist import is_distributed
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.runner import Runner
from mmseg.registry import RUNNERS
from torch import nn

from .device import chosen, on_gpu
from .settings import import_modules

_PATIENCE = timedelta(days=1)  # a rank that has labelled its images waits for the slowest


def launcher(asked: str | None) -> str:
    """torchrun is recognised without being named."""
    if asked in ("slurm", "mpi"):
        return asked
    return "pytorch" if int(os.environ.get("WORLD_SIZE", 1)) > 1 else "none"


class PortableRunner(Runner):
    def setup_env(self, env_cfg: dict) -> None:
        if self.distributed and not is_distributed() and not on_gpu():
            # MMEngine's own set-up wants a GPU.
            torch.distributed.init_process_group("gloo", timeout=_PATIENCE)
        if on_gpu():
            torch.backends.cudnn.allow_tf32 = False  # or float32 would be TF32
            if chosen().index is not None:
                torch.cuda.set_device(chosen())
            patience = dict(timeout=int(_PATIENCE.total_seconds()))
            env_cfg = dict(env_cfg, dist_cfg=patience | dict(env_cfg.get("dist_cfg") or {}))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Multi-processing start method")  # in a spawned rank
            super().setup_env(env_cfg)
        if self.distributed:
            atexit.register(_leave_process_group)

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if on_gpu():
            return super().wrap_model(model_wrapper_cfg, model)
        model = revert_sync_batchnorm(model)
        if not self.distributed:
            return model
        unused = self.cfg.get("find_unused_parameters", False)
        return MMDistributedDataParallel(
            model, broadcast_buffers=False, find_unused_parameters=unused
        )


def run_stock(config: Config, action: str) -> Any:
    """Train or test a config that is not ours, as MMSegmentation's own scripts do."""
    import_modules(config)
    config.launcher = launcher(config.get("launcher"))
    config.work_dir = config.get("work_dir") or f"work_dirs/{Path(config.filename).stem}"
    runner = RUNNERS.build(config) if "runner_type" in config else PortableRunner.from_cfg(config)
    return getattr(runner, action)()


def _leave_process_group() -> None:
    """End gloo's threads now: one that frees a tensor while Python shuts down aborts it."""
    gc.collect()  # the finished runner is a cycle, and its DDP keeps the group alive
    if is_distributed():
        torch.distributed.destroy_process_group()
