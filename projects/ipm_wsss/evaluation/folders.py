"""A folder of masks against a folder of true ones."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..store.masks import read_mask
from .iou import Score, count_pixels, summarise
from .truth import masks_in, pngs_in


def score_folders(
    predicted: Path, truth: Path, classes: Sequence[str], has_background: bool = True
) -> Score:
    """Scores the masks that both folders have under one name."""
    ours = pngs_in(predicted)
    true = masks_in(truth, ours)
    pairs = ((read_mask(ours[name]), true[name]) for name in ours if name in true)
    counts = [count_pixels(*pair, len(classes), has_background) for pair in pairs]
    if not counts:
        raise InputError(f"No PNG in {predicted} has a true mask of the same name in {truth}.")
    return summarise(counts, classes)
