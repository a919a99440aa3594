"""Scores what a stage stored, so that new true masks never make a stage run again."""

from pathlib import Path

from ..evaluation.iou import Counts, Score, count_pixels, summarise
from ..ops.maps import to_mask
from ..store.cams import cam_path, read_cam
from ..store.images import Pixels
from ..store.masks import mask_path, read_mask
from ..structures import Collection
from ..threads import in_threads
from .stage import Stage


def score_stage(
    stage: Stage, folder: Path, collection: Collection, true_masks: dict[str, Path]
) -> Score | None:
    """None for a stage that is not scored, or none of whose images has a true mask."""
    classes = collection.classes

    def count(image_id: str) -> Counts:
        mask = _stored_mask(stage, folder, image_id)
        return count_pixels(mask, true_masks[image_id], len(classes), collection.has_background)

    records = stage.records(collection) if stage.scored else ()
    counts = in_threads(count, (record.id for record in records if record.id in true_masks))
    return summarise(counts, classes) if counts else None


def _stored_mask(stage: Stage, folder: Path, image_id: str) -> Pixels:
    if stage.output == "cams":
        return to_mask(read_cam(cam_path(folder, image_id))).numpy()
    return read_mask(mask_path(folder, image_id))
