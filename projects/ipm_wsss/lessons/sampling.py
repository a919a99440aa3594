"""The pixels of one image that a lesson is made of."""

import zlib
from pathlib import Path

import numpy as np
from mmseg.registry import TRANSFORMS

from ..datasets.augmentation import resize_mask
from ..datasets.loading import stored_mask
from ..datasets.pixels import SamplePixels, sampled_pixels
from ..datasets.tagged import numpy_seeded
from ..ranges import Count
from ..store.corrections import corrected
from ..store.files import as_bytes
from ..store.masks import read_painted_mask
from ..structures import IGNORE

UNMARKED, HINTED, MENDED = range(3)

_THOROUGH = 0.2  # of the area of an image's objects


@TRANSFORMS.register_module()
class SampleLesson(SamplePixels):
    """Draws from the input `masks`, or from the image's `correction`, and says which as `lesson`.

    Who marks much of an image's objects has mended its mask, and vouches for the rest of it.
    Clicks and scribbles are hints, which say nothing about other pixels.
    """

    def __init__(self, count: Count, corrected_count: Count, masks: str | None = None) -> None:
        super().__init__(count, masks)
        self.corrected_count = corrected_count

    def transform(self, results: dict) -> dict:
        mask, lesson = stored_mask(results, self.masks), UNMARKED
        if file := results.get("correction"):
            marks, mended = read_painted_mask(Path(file)), corrected(mask, Path(file))
            if marked := np.count_nonzero(marks != IGNORE):
                thorough = marked >= _THOROUGH * np.count_nonzero(mask | mended)
                mask, lesson = (mended, MENDED) if thorough else (marks, HINTED)
        if lesson != HINTED:  # a click would not outlast this
            mask = resize_mask(mask, results["img_shape"])
        count = self.corrected_count if lesson == MENDED else self.count
        with numpy_seeded(zlib.crc32(as_bytes(results["image_id"]))):  # the same on every rank
            return dict(sampled_pixels(results, mask, count), lesson=lesson)
