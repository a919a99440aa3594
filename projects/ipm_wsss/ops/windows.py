"""Overlapping windows on an image that is too large to be seen at once."""

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from ..structures import Size

_OVERLAP = 0.25  # at least, of a window's side

Box = tuple[slice, slice]  # rows, columns


class Window(NamedTuple):
    seen: Box
    owned: Box  # the part for which this window answers. Together these cover the image once.

    @property
    def size(self) -> Size:
        rows, columns = self.seen
        return rows.stop - rows.start, columns.stop - columns.start

    @property
    def inner(self) -> Box:
        """`owned`, counted from the window's own corner."""
        rows, columns = (
            slice(part.start - whole.start, part.stop - whole.start)
            for part, whole in zip(self.owned, self.seen, strict=True)
        )
        return rows, columns

    def scaled(self, size: Size, to: Size) -> "Window":
        """The same window on another grid that spans the image."""
        return Window(*(_scaled(box, size, to) for box in self))


def windows(size: Size, side: int) -> Iterator[Window]:
    """Row by row. All have one size, and none reaches beyond the image."""
    for rows, columns in product(_spans(size[0], side), _spans(size[1], side)):
        yield Window((rows[0], columns[0]), (rows[1], columns[1]))


def zoom_of(size: Size, tile: int | None) -> float:
    """How many windows of the side `tile` lie along the longer side: 1 for an untiled image."""
    return max(1, max(size) / tile) if tile else 1


def grid_windows(grid: Size, zoom: float) -> Iterator[Window]:
    """Those of an image with that `zoom_of`, on any grid that spans it."""
    return windows(grid, max(1, round(max(grid) / zoom)))


def _scaled(box: Box, size: Size, to: Size) -> Box:
    rows, columns = (
        slice(span.start * new // old, -(-span.stop * new // old))
        for span, old, new in zip(box, size, to, strict=True)
    )
    return rows, columns


def _spans(length: int, side: int) -> list[tuple[slice, slice]]:
    if length <= side:
        return [(slice(0, length), slice(0, length))]
    steps = math.ceil((length - side) / max(1, side * (1 - _OVERLAP)))
    starts = [round(step * (length - side) / steps) for step in range(steps + 1)]
    cuts = [0, *((one + other + side) // 2 for one, other in pairwise(starts)), length]
    return [
        (slice(start, start + side), slice(*owned))
        for start, owned in zip(starts, pairwise(cuts), strict=True)
    ]
