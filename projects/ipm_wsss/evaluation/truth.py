"""Finds true masks, and checks them before a run spends time on anything."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..store.files import visible_files, without_suffix
from ..structures import Size
from .iou import count_pixels, summarise


def masks_in(folder: Path) -> dict[str, Path]:
    """The PNG files under `folder`, by image id."""
    if not folder.is_dir():
        raise InputError(f"The mask folder {folder} does not exist.")
    return {without_suffix(name): folder / name for name in visible_files(folder, {".png"})}


def find_truth(
    given: Path | None, usual: Path, sizes: dict[str, Size], classes: Sequence[str]
) -> dict[str, Path]:
    """The true masks of the images in `sizes`: from `given`, else from `usual` if that exists."""
    if given is None and not usual.is_dir():
        return {}
    masks = {name: path for name, path in masks_in(given or usual).items() if name in sizes}
    if given and not masks:
        raise InputError(f"No PNG in {given} has the name of an image, such as {min(sizes)}.png.")
    counts, problems = [], []
    for name, path in masks.items():
        try:
            counts.append(count_pixels(np.zeros(sizes[name], np.uint8), path, len(classes)))
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError.listing(problems)
    if counts:
        summarise(counts, classes)
    return masks
