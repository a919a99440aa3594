"""Finds true masks, and checks them before a run spends time on anything."""

from collections.abc import Container
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..store.files import visible_files, without_suffix
from ..structures import Collection, Size
from .agreement import check_agreement
from .iou import count_pixels, summarise

_ENDING = "_mask"


def pngs_in(folder: Path) -> dict[str, Path]:
    """The PNG files under `folder`, by their paths without the suffix."""
    if not folder.is_dir():
        raise InputError(f"The mask folder {folder} does not exist.")
    return {without_suffix(name): folder / name for name in visible_files(folder, {".png"})}


def masks_in(folder: Path, image_ids: Container[str] | None = None) -> dict[str, Path]:
    """The true masks under `folder`, by image id: `ID.png` or `ID_mask.png`.

    Given `image_ids`, a file is never taken for another image's mask if an image has its name.
    Any other `ID_mask.png` then wins over `ID.png`, which is usually the photo.
    """
    plain = pngs_in(folder)
    marked = {
        name.removesuffix(_ENDING): path
        for name, path in plain.items()
        if name.endswith(_ENDING) and name not in (image_ids or ())
    }
    return marked | plain if image_ids is None else plain | marked


def find_truth(
    given: Path | None, usual: Path, sizes: dict[str, Size], collection: Collection
) -> dict[str, Path]:
    """The true masks of the images in `sizes`: from `given`, else from `usual` if that exists."""
    if given is None and not usual.is_dir():
        return {}
    folder, classes = given or usual, collection.classes
    masks = {name: path for name, path in masks_in(folder, sizes).items() if name in sizes}
    if given and not masks:
        raise InputError(
            f"No PNG in {given} has the name of an image, such as {min(sizes)}.png or "
            f"{min(sizes)}{_ENDING}.png."
        )
    counts, problems = {}, []
    for name, path in masks.items():
        try:
            counts[name] = count_pixels(np.zeros(sizes[name], np.uint8), path, len(classes))
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError.listing(problems)
    if counts:
        summarise(list(counts.values()), classes)
        check_agreement(counts, collection, folder)
    return masks
