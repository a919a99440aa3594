"""Fits a config's data loaders to the machine."""

import os
import shutil
import sys

import torch
from mmengine.config import Config
from mmseg.registry import MODELS

from .device import on_gpu
from .wiring import SECTIONS

THREADS_PER_WORKER = 6
_MOST_WORKERS = 12
_SHARED_BYTES_A_WORKER = 200e6  # two of the largest batches, which travel through /dev/shm


def fit_loaders(config: Config) -> None:
    for loader in filter(None, (config.get(f"{each}_dataloader") for each in SECTIONS)):
        loader["num_workers"] = _workers(loader.get("num_workers", 0))
        if not loader["num_workers"]:
            loader.pop("persistent_workers", None)
    batch = getattr(MODELS.get(str(config.model.type)), "gpu_batch", None)
    if batch and on_gpu() and config.test_dataloader and not config.get("tile"):
        config.test_dataloader.batch_size = batch


def _workers(asked: int) -> int:
    """A GPU gets all that the cores can run. On a few cores, they get in a CPU network's way."""
    # Elsewhere a worker starts by importing the user's script again, or by an unsafe fork.
    if not asked or sys.platform != "linux" or not os.path.isdir("/dev/shm"):
        return 0
    ranks = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    room = int(shutil.disk_usage("/dev/shm").free / _SHARED_BYTES_A_WORKER) // ranks
    if not on_gpu():
        return min(asked, room, torch.get_num_threads() // THREADS_PER_WORKER)
    spare = len(os.sched_getaffinity(0)) // ranks - 2
    return min(room, max(asked, min(spare, _MOST_WORKERS)))
