"""A mask's objects, one at a time, so that no map of its full size is held for each class."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ..structures import IGNORE, Size

Flags = NDArray[np.bool_]
Window = tuple[slice, slice]

_SLIVER = 0.2  # of an object's area


@dataclass(frozen=True)
class Region:
    value: int
    left: int
    top: int
    pixels: Flags  # of its box alone

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        return self.left, self.top, self.pixels.shape[1], self.pixels.shape[0]

    @property
    def window(self) -> Window:
        return _window(*self.box)

    def moved(self, right: int, down: int) -> "Region":
        return replace(self, left=self.left + right, top=self.top + down)


def values_in(mask: NDArray[np.uint8]) -> list[int]:
    """All but 255. NumPy's ways of counting take eight bytes a pixel."""
    return np.flatnonzero(Image.fromarray(mask).histogram()[:IGNORE]).tolist()


def cropped(value: int, pixels: Flags, left: int = 0, top: int = 0) -> Region:
    """The region of `pixels`, whose first lies at `left` and `top` in the image."""
    x, y, width, height = cv2.boundingRect(pixels.view(np.uint8))
    return Region(value, left + x, top + y, pixels[_window(x, y, width, height)])


def regions_of(
    mask: NDArray[np.uint8], instances: NDArray[np.uint16] | None = None
) -> Iterator[Region]:
    """The objects of each class, without the background.

    One of the `instances` may have several parts. Elsewhere an object is a connected region.
    """
    for value in filter(None, values_in(mask)):
        whole = cropped(value, mask == value)
        yield from parts_of(whole) if instances is None else _objects(whole, instances)


def _objects(whole: Region, instances: NDArray[np.uint16]) -> Iterator[Region]:
    """A mask and its instances can differ along their borders. No sliver becomes an object."""
    numbers = instances[whole.window] * whole.pixels
    areas = _areas(numbers)
    numbers[(areas < _SLIVER * _areas(instances)[: len(areas)])[numbers]] = 0
    for part in parts_of(Region(whole.value, 0, 0, whole.pixels & (numbers == 0))):
        rim = grown(part, 1, (numbers.shape[0], numbers.shape[1]))
        touched = np.bincount(numbers[rim.window][rim.pixels], minlength=2)
        nearest = 1 + int(touched[1:].argmax())
        if touched[nearest] and part.area < _SLIVER * areas[nearest]:
            numbers[part.window][part.pixels] = nearest
        else:
            yield part.moved(whole.left, whole.top)
    for number, window in enumerate(ndimage.find_objects(numbers), 1):
        if window:
            left, top = whole.left + window[1].start, whole.top + window[0].start
            yield Region(whole.value, left, top, numbers[window] == number)


def _areas(numbers: NDArray[np.uint16]) -> NDArray[np.intp]:
    """By number. Counting in strips spares a copy of eight bytes a pixel."""
    count, strips = int(numbers.max()) + 1, np.array_split(numbers, 1 + numbers.size // 10**6)
    return np.sum([np.bincount(strip.ravel(), minlength=count) for strip in strips], axis=0)


def grown(region: Region, margin: int, size: Size) -> Region:
    """By `margin` pixels on every side, as far as an image of `size` goes."""
    left, top, width, height = region.box
    above, before = min(margin, top), min(margin, left)
    below, after = min(margin, size[0] - top - height), min(margin, size[1] - left - width)
    padded = np.pad(region.pixels, ((above, below), (before, after)))
    pixels = cv2.dilate(padded.view(np.uint8), np.ones((2 * margin + 1,) * 2, np.uint8))
    return Region(region.value, left - before, top - above, pixels.view(bool))


def parts_of(region: Region) -> Iterator[Region]:
    """Pixels that touch at a corner are connected, or a slanting crack would fall apart."""
    if not region.pixels.size:
        return
    _, labels, stats, _ = cv2.connectedComponentsWithStats(region.pixels.view(np.uint8))
    for number, (x, y, width, height, _) in enumerate(stats[1:].tolist(), 1):
        pixels = labels[_window(x, y, width, height)] == number
        yield Region(region.value, region.left + x, region.top + y, pixels)


def _window(left: int, top: int, width: int, height: int) -> Window:
    return slice(top, top + height), slice(left, left + width)
