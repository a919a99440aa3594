"""Scores what a stage stored, so that new true masks never make a stage run again."""

from collections.abc import Sequence
from pathlib import Path

from ..evaluation.iou import Score, count_pixels, summarise
from ..ops.maps import to_mask
from ..store.cams import cam_path, read_cam
from ..store.images import Pixels, mask_path, read_mask
from ..structures import Record

_SCORED_STAGES = ("seeds", "masks", "validation")


def score_stage(
    folder: Path, records: Sequence[Record], true_masks: dict[str, Path], classes: Sequence[str]
) -> Score | None:
    """None for a stage that makes no masks, or none that has a true one."""
    if folder.name not in _SCORED_STAGES:
        return None
    counts = [
        count_pixels(_stored_mask(folder, record.id), true_masks[record.id], len(classes))
        for record in records
        if record.id in true_masks
    ]
    return summarise(counts, classes) if counts else None


def _stored_mask(folder: Path, image_id: str) -> Pixels:
    if cam_path(folder, image_id).exists():
        return to_mask(read_cam(cam_path(folder, image_id))).numpy()
    return read_mask(mask_path(folder, image_id))
