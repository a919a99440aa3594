"""A folder of masks against a folder of true ones."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..store.images import id_within, read_mask, visible_files
from .iou import Score, count_pixels, summarise


def masks_in(folder: Path) -> dict[str, Path]:
    """The PNG files under `folder`, by image id."""
    if not folder.is_dir():
        raise InputError(f"The mask folder {folder} does not exist.")
    return {id_within(folder, path): path for path in visible_files(folder, frozenset({".png"}))}


def score_folders(predicted: Path, truth: Path, classes: Sequence[str]) -> Score:
    """Scores the masks that both folders have under one name."""
    ours, true = masks_in(predicted), masks_in(truth)
    counts = [count_pixels(read_mask(ours[i]), true[i], len(classes)) for i in ours if i in true]
    if not counts:
        raise InputError(f"No PNG in {predicted} has a true mask of the same name in {truth}.")
    return summarise(counts, classes)
