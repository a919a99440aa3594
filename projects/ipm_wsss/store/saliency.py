"""Saliency maps, as detectors and people save them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import ImageOps

from ..errors import InputError
from ..structures import SALIENT
from .files import visible_files, without_suffix
from .images import IMAGE_SUFFIXES, Pixels, as_displayed, opened
from .masks import PALETTE

_GREY_WITHIN = 8  # JPEG tints a grey image a little


class SaliencyFolder:
    """Maps are named as their images are. A PNG wins: a JPEG beside it is usually the photo."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"The saliency folder {folder} does not exist.")
        names = visible_files(folder, IMAGE_SUFFIXES)
        names.sort(key=lambda name: name.lower().endswith(".png"))
        self.folder, self._names = folder, {without_suffix(name): name for name in names}

    def path(self, image_id: str) -> Path:
        if image_id not in self._names:
            raise InputError(f"{self.folder} has no saliency map {image_id}.png.")
        return self.folder / self._names[image_id]

    def check(self, image_ids: Sequence[str]) -> None:
        problems = []
        for image_id in image_ids:
            try:
                read_saliency(self.path(image_id))
            except InputError as error:
                problems.append(str(error))
        if problems:
            raise InputError.listing(problems)


def read_saliency(path: Path) -> Pixels:
    """[h, w], from 0 to `SALIENT`. In a mask with a coloured palette every class is salient."""
    with opened(path) as image:
        if image.mode[0] in "IF":  # a faint map stays faint, where a photo would be brightened
            levels = np.nan_to_num(np.asarray(ImageOps.exif_transpose(image), np.float32))
            top = next((top for top in (1, 255, 65535) if levels.max() <= top), levels.max())
            return (levels.clip(0) * (SALIENT / top)).round().astype(np.uint8)
        colours = as_displayed(image)
        coloured = np.ptp(colours, axis=2).max() > _GREY_WITHIN
        # One of VOC's colours is a grey.
        if image.mode == "P" and (coloured or (image.getpalette() or [])[3:6] == PALETTE[1]):
            return (np.array(image) != 0) * np.uint8(SALIENT)
        if coloured:
            raise InputError(f"{path} is in colour. A saliency map is grey, with white as salient.")
    white = 1 if colours.max() == 1 else 255
    return (colours.mean(axis=2) * (SALIENT / white)).round().astype(np.uint8)
