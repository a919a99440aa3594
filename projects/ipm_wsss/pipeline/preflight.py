"""Refuses a run that could not finish on this machine, before it starts."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import torch
from mmseg.registry import MODELS

from ..engine.runner import import_modules
from ..errors import InputError
from ..store.saliency import SaliencyFolder
from ..structures import Record
from .plan import Stage

_KEPT_BYTES_AN_IMAGE = 100_000
_WEIGHTS_BYTES = 500_000_000


def check_processes(nproc: int, stages: Sequence[Stage]) -> None:
    batches = [s.config.train_dataloader.batch_size for s in stages if s.action == "train"]
    if nproc > min(batches, default=nproc):
        raise InputError(f"--nproc {nproc} is more than the smallest batch, of {min(batches)}.")
    if 0 < torch.cuda.device_count() < nproc:
        raise InputError(f"--nproc {nproc} is more than the {torch.cuda.device_count()} GPUs here.")


def check_saliency(stages: Sequence[Stage], records: Sequence[Record]) -> None:
    for stage in stages:
        if stage.saliency == "given":
            SaliencyFolder(Path(stage.config.saliency_dir)).check([each.id for each in records])


def check_disk(out: Path, images_left: Sequence[tuple[Stage, int]]) -> int:
    """The bytes that the stages will need at most, given the images that each has left."""
    needed = _KEPT_BYTES_AN_IMAGE * max(count for _, count in images_left)
    needed += _WEIGHTS_BYTES * any(stage.action == "train" for stage, _ in images_left)
    needed += sum(_cached_bytes(stage) * count for stage, count in images_left if stage.cache)
    free = shutil.disk_usage(out).free
    if needed > free:
        raise InputError(
            f"The run needs up to {needed / 1e9:.1f} GB more in {out}, which has "
            f"{free / 1e9:.1f} GB free. Make room, then give the same command."
        )
    return needed


def _cached_bytes(stage: Stage) -> int:
    import_modules(stage.config)
    with torch.device("meta"):
        backbone = MODELS.build(stage.config.model.backbone)
    return backbone.patches * (backbone.level_channels[-1] + 4)
