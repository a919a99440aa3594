"""Intersection over union from exact pixel counts."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..store.images import Pixels
from ..store.masks import read_mask
from ..structures import IGNORE

Counts = NDArray[np.int64]  # [4, classes]: hits, true, predicted, and predicted where truth is 255

_PIXELS_AT_ONCE = 2**22


class Score(TypedDict):
    mIoU: float  # per cent, over the classes that occur in the truth or the prediction
    IoU: dict[str, float | None]  # None for the others
    images: int


def count_pixels(
    predicted: Pixels, truth_file: Path, num_classes: int, has_background: bool = True
) -> Counts:
    """255 in the truth is left out, as is 0 without a background. A predicted 255 is a miss."""
    truth = read_mask(truth_file)
    if truth.shape != predicted.shape:
        raise InputError(
            f"{truth_file} is {truth.shape[1]}x{truth.shape[0]}, but its image is "
            f"{predicted.shape[1]}x{predicted.shape[0]}."
        )
    confusion, rows = np.zeros((256, 256), np.int64), max(1, _PIXELS_AT_ONCE // truth.shape[1])
    for top in range(0, len(truth), rows):
        pairs = truth[top : top + rows].astype(np.intp) * 256 + predicted[top : top + rows]
        confusion += np.bincount(pairs.ravel(), minlength=256 * 256).reshape(256, 256)
    return counts_in(confusion, truth_file, num_classes, has_background)


def counts_in(
    confusion: NDArray[np.int64], truth_file: Path, num_classes: int, has_background: bool = True
) -> Counts:
    """`confusion` [256, 256] has the pixels of each true and predicted value."""
    for axis, holder in ((1, truth_file), (0, f"The mask to score against {truth_file}")):
        strays = np.flatnonzero(confusion.sum(axis=axis)[num_classes:IGNORE]) + num_classes
        if len(strays):
            raise InputError(
                f"{holder} has the value {strays[0]}, but the classes are 0 to {num_classes - 1}."
            )
    if not has_background:
        confusion[:, IGNORE] += confusion[:, 0]
        confusion[0] = confusion[:, 0] = 0
    known = confusion[:num_classes]
    predictions = np.stack([known.sum(axis=0), confusion[IGNORE]])[:, :num_classes]
    predictions[1, 0] += confusion[IGNORE, IGNORE]
    return np.stack([known.diagonal(), known.sum(axis=1), *predictions])


def summarise(counts: Sequence[Counts], classes: Sequence[str]) -> Score:
    hits, true, predicted, under_255 = np.sum(counts, axis=0)
    if under_255.any() and not true[1:].any():  # black and white masks: 255 is the object
        if len(classes) > 2:
            raise InputError(
                f"The true masks hold only 0 and 255, which cannot tell {len(classes) - 1} classes "
                "apart. Give each class its number as the value; 255 then means `ignore`."
            )
        hits[1], true[1], predicted = under_255[1], under_255.sum(), predicted + under_255
    pairs = zip(hits.tolist(), (true + predicted - hits).tolist(), strict=True)
    ious = [100 * hit / union if union else None for hit, union in pairs]
    present = [iou for iou in ious if iou is not None]
    by_class = dict(zip(classes, ious, strict=True))
    return Score(mIoU=sum(present) / max(len(present), 1), IoU=by_class, images=len(counts))


def as_table(score: Score) -> str:
    rows = [*score["IoU"].items(), (f"mIoU ({score['images']} images)", score["mIoU"])]
    width = max(len(name) for name, _ in rows)
    lines = [f"{name:<{width}}  {'-' if iou is None else f'{iou:.2f}':>6}" for name, iou in rows]
    return "\n".join([f"{'class':<{width}}  {'IoU':>6}", *lines])
