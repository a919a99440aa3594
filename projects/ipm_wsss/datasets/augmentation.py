"""Rescaling and cropping as IRNet and DeepLab-v2 do them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from PIL import Image

from ..ranges import Count, Positive
from ..store.images import Pixels
from ..structures import IGNORE, Size

_MEAN_BGR = (104, 116, 124)  # 0 after ImageNet normalisation


def resize_mask(mask: Pixels, size: Size) -> Pixels:
    return np.array(Image.fromarray(mask).resize(size[::-1], Image.Resampling.NEAREST))


def rescale(results: dict, ratio: float, interpolation: str = "bicubic") -> dict:
    """Scale the image and its masks by `ratio`."""
    height, width = (max(1, round(side * ratio)) for side in results["img"].shape[:2])
    if (height, width) != results["img"].shape[:2]:
        method = Image.Resampling[interpolation.upper()]
        results["img"] = np.array(Image.fromarray(results["img"]).resize((width, height), method))
        results["img_shape"] = (height, width)
        for key in results["seg_fields"]:
            results[key] = resize_mask(results[key], (height, width))
    return results


@TRANSFORMS.register_module()
class RandomLongSide(BaseTransform):
    """Scale the long side to a whole number drawn from `between`, both ends included."""

    def __init__(self, between: tuple[Count, Count]) -> None:
        self.between = between

    def transform(self, results: dict) -> dict:
        side = np.random.randint(self.between[0], self.between[1] + 1)
        return rescale(results, side / max(results["img_shape"]))


@TRANSFORMS.register_module()
class RandomRatio(BaseTransform):
    """Scale by a ratio drawn from the range `between`, or from the list `among`."""

    def __init__(
        self,
        between: tuple[Positive, Positive] = (1, 1),
        among: Sequence[Positive] = (),
        interpolation: Literal["nearest", "bilinear", "bicubic", "lanczos"] = "bicubic",
    ) -> None:
        self.between, self.among, self.interpolation = between, among, interpolation

    def transform(self, results: dict) -> dict:
        ratio = np.random.choice(self.among) if self.among else np.random.uniform(*self.between)
        return rescale(results, float(ratio), self.interpolation)


@TRANSFORMS.register_module()
class RandomCanvasCrop(BaseTransform):
    """A random square window. A smaller image lies on the mean colour, its mask on 255.

    It lies at a random place (IRNet) or, with `top_left`, in the corner (DeepLab-v2).
    AffinityNet's canvas is `black` instead.
    """

    def __init__(self, size: Count, top_left: bool = False, black: bool = False) -> None:
        self.size, self.top_left, self.colour = size, top_left, 0 if black else _MEAN_BGR

    def transform(self, results: dict) -> dict:
        source, target = zip(*map(self._windows, results["img"].shape[:2]), strict=True)
        fills = {"img": self.colour} | dict.fromkeys(results["seg_fields"], IGNORE)
        for key, fill in fills.items():
            canvas = np.full((self.size, self.size, *results[key].shape[2:]), fill, np.uint8)
            canvas[target] = results[key][source]
            results[key] = canvas
        results["img_shape"] = (self.size, self.size)
        return results

    def _windows(self, side: int) -> tuple[slice, slice]:
        """Along one axis: the part of the image that is kept, and its place on the canvas."""
        start = np.random.randint(abs(side - self.size) + 1)
        if side >= self.size:
            return slice(start, start + self.size), slice(None)
        start = 0 if self.top_left else start
        return slice(None), slice(start, start + side)
