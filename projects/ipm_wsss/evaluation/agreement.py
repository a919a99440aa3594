"""Refuses true masks whose values mean other classes than the run's do."""

from pathlib import Path

import numpy as np

from ..errors import InputError, some
from ..structures import IGNORE, Collection
from .iou import Counts

_FEW = 5  # so many disagreements can be slips in the tags
_MARGIN = 3  # how many times better another value must fit a tag than its own


def check_agreement(counts: dict[str, Counts], collection: Collection, folder: Path) -> None:
    """`counts` are those of each image's true mask. Some wrong or missing tags pass."""
    tags = {record.id: record.tags for record in collection.training} | collection.held_out_tags
    ids, classes = [name for name in counts if name in tags], collection.classes
    if not ids:
        return
    shown = np.array([counts[name][1] > 0 for name in ids])  # [images, values]
    values = list(range(len(classes)))
    if not shown[:, 1:].any():  # black and white masks
        shown[:, 1], values[1] = [counts[name][3].any() for name in ids], IGNORE
    tagged = np.zeros_like(shown)
    for row, name in zip(tagged, ids, strict=True):
        row[[0, *tags[name]]] = True
    both = tagged.T.astype(float) @ shown  # [tags, values]
    uses, found = tagged.sum(axis=0), both.diagonal()
    misfits = uses[:, None] + shown.sum(axis=0) - 2 * both
    own, many = misfits.diagonal(), min(_FEW, max(3, len(ids) // 2), max(2, len(ids)))

    moved = {
        tag: value
        for tag, value in enumerate(misfits.argmin(axis=1).tolist())
        if tag
        and own[tag] >= many
        and _MARGIN * misfits[tag, value] < min(own[tag], own[value], 2 * uses[tag])
    }
    if moved:
        cases = [
            f"{classes[tag]!r} is {values[value]} there but {values[tag]} here"
            for tag, value in moved.items()
        ]
        remedy = (
            "Their 0 is a class, but here it is the background: renumber the masks."
            if 0 in moved.values()
            else "List the classes in DATA/classes.txt in the order of the masks' values."
        )
        raise InputError(
            f"The true masks in {folder} contradict the tags, and seem to number the classes in "
            f"another order: {some(cases, 30)}. {remedy}"
        )
    lacking = [tag for tag in range(1, len(classes)) if 2 * found[tag] < uses[tag]]
    mostly = uses[1:].sum() >= _FEW and 2 * found[1:].sum() < uses[1:].sum()
    if mostly or any(not found[tag] and uses[tag] >= 2 * _FEW for tag in lacking):
        cases = [
            f"{found[tag]:.0f} of {uses[tag]} images tagged {classes[tag]!r} have the value {tag}"
            for tag in lacking
        ]
        raise InputError(
            f"The true masks in {folder} contradict the tags: {some(cases)}. They may number the "
            "classes otherwise, give several classes one value, or belong to other images. "
            "DATA/classes.txt sets each class's value."
        )
