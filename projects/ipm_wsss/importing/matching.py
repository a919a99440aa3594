"""Which of the outlines that came back are ones that went out."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.drawing import Polygon, drawn
from ..geometry.outlines import Outline, joined
from ..structures import Size

Shape = list[Outline]  # a polygon alone, or the parts of what was painted as one

_ROUNDING = 0.75  # in pixels: our corners lie on halves, and a tool may keep whole numbers


class Comparison(NamedTuple):
    untouched: list[Outline]  # as they went out
    drawn: list[Outline]  # new, or edited
    gone: list[Outline]  # deleted, or what the edited ones were before

    @property
    def is_edited(self) -> bool:
        return bool(self.drawn or self.gone)


def compare(returned: Sequence[Shape], handed_out: Sequence[Outline], size: Size) -> Comparison:
    found, new = set[int](), []
    bounds = np.array([_bounds(each.polygon) for each in handed_out]).reshape(-1, 4)
    slack = 5 + 0.1 * (bounds[:, 2:] - bounds[:, :2]).max(axis=1)

    def is_known(value: int, polygon: Polygon) -> bool:
        distances = np.abs(bounds - _bounds(polygon)).max(axis=1)
        near = sorted(np.flatnonzero(distances <= slack).tolist(), key=distances.__getitem__)
        # One that was found before comes last: a tool may hold two copies of an outline.
        for number in sorted(near, key=found.__contains__):
            if handed_out[number].value == value and _same(
                handed_out[number].polygon, polygon, size
            ):
                found.add(number)
                return True
        return False

    for parts in returned:
        if len(parts) == 1 or not is_known(parts[0].value, joined([p.polygon for p in parts])):
            new += [part for part in parts if not is_known(part.value, part.polygon)]
    gone = [outline for number, outline in enumerate(handed_out) if number not in found]
    return Comparison([handed_out[number] for number in sorted(found)], new, gone)


def _bounds(polygon: Polygon) -> np.ndarray:
    return np.concatenate([polygon.min(axis=0), polygon.max(axis=0)])


def _same(one: Polygon, other: Polygon, size: Size) -> bool:
    """By their corners or, where a tool has redrawn one, by their pixels but for the rim."""
    if one.shape == other.shape and np.abs(one - other).max() <= _ROUNDING:
        return True
    regions = [drawn(0, [polygon], size) for polygon in (one, other)]
    left, top = min(r.left for r in regions) - 1, min(r.top for r in regions) - 1
    bottom, right = (max(r.window[axis].stop for r in regions) + 1 for axis in (0, 1))
    pictures = np.zeros((2, bottom - top, right - left), np.uint8)
    for picture, region in zip(pictures, regions, strict=True):
        picture[region.moved(-left, -top).window] = region.pixels
    rims = [cv2.morphologyEx(p, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) for p in pictures]
    return not ((pictures[0] ^ pictures[1]) > np.minimum(*rims)).any()
