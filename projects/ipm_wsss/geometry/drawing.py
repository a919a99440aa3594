"""From a polygon to its pixels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..structures import Size
from .regions import Region

Polygon = NDArray[np.float32]  # [corners, 2] as x, y; the first pixel spans 0 to 1


def drawn(value: int, rings: Sequence[Polygon], size: Size) -> Region:
    """The pixels whose centres lie within an odd number of `rings`, in an image of `size`.

    OpenCV and Pillow also fill every pixel that an edge touches, which would double a crack.
    """
    starts = np.concatenate(rings).astype(np.float64)
    ends = np.concatenate([part for ring in rings for part in (ring[1:], ring[:1])])
    limits = _first_centre(np.stack([starts.min(axis=0), starts.max(axis=0)]), size[::-1])
    (left, top), (right, bottom) = limits.tolist()
    # Each edge is taken downwards, so that both sides of a cut of no width cross at one place.
    down = starts[:, 1:] < ends[:, 1:]
    upper, lower = np.where(down, starts, ends), np.where(down, ends, starts)
    first = _first_centre(upper[:, 1], size[0])
    counts = _first_centre(lower[:, 1], size[0]) - first
    edge = np.repeat(np.arange(len(starts)), counts)
    rows = np.arange(len(edge)) - (counts.cumsum() - counts - first)[edge]
    (x, y), (across, along) = upper[edge].T, (lower - upper)[edge].T
    columns = _first_centre(x + across * (rows + 0.5 - y) / along, right).clip(left)
    crossings = np.zeros((bottom - top, right - left + 1), np.uint8)
    np.bitwise_xor.at(crossings, (rows - top, columns - left), 1)
    inside = np.bitwise_xor.accumulate(crossings[:, :-1], axis=1)
    return Region(value, left, top, inside.view(bool))


def _first_centre(places: np.ndarray, count: int | Sequence[int]) -> NDArray[np.intp]:
    """The first of `count` pixels whose centre is at or after each place."""
    return np.minimum(np.maximum(np.ceil(places - 0.5), 0), count).astype(np.intp)
