"""A region as polygons with few enough corners for a person to edit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from .drawing import Polygon, drawn
from .regions import Region, parts_of

_LEAST_IOU = 0.98
_MOST_STRAY = 0.005  # of the long side of the image
_EXACT = 0.3  # in pixels: no pixel's centre is so near to a border
_STEP = 0.75


class Outline(NamedTuple):
    value: int
    polygon: Polygon
    tolerance: float  # how far the region's border may be from it, in pixels


def outlines_of(region: Region, long_side: int) -> list[Outline]:
    """One for each connected part, as coarse as it can be while it has an IoU of 98% with it."""
    return [_simplified(part, max(1, _MOST_STRAY * long_side)) for part in parts_of(region)]


def exact_outlines_of(region: Region) -> list[Outline]:
    """One for each connected part. Drawing them gives the very same pixels."""
    return [_outline(part, _borders(part), 0) for part in parts_of(region)]


def joined(rings: Sequence[Polygon]) -> Polygon:
    """One polygon, in which a cut of no width ties each further ring to the first.

    COCO's polygons have no holes, and YOLO's have neither holes nor parts.
    """
    whole = rings[0]
    for ring in rings[1:]:
        here = int(np.square(whole - ring.mean(axis=0)).sum(axis=1).argmin())
        there = int(np.square(ring - whole[here]).sum(axis=1).argmin())
        whole = np.concatenate([whole[: here + 1], ring[there:], ring[: there + 1], whole[here:]])
    return whole


def _simplified(part: Region, most_stray: float) -> Outline:
    borders, area = _borders(part), part.area
    length = sum(cv2.arcLength(border, True) for border in borders)
    # A simplified border is on average a quarter of its tolerance off, or a little more.
    for tolerance in _tolerances(min(most_stray, 6 * (1 - _LEAST_IOU) * area / length + 0.5)):
        outer, *holes = (_approximated(border, tolerance) for border in borders)
        rings = [outer, *(hole for hole in holes if len(hole) > 2)]
        if len(outer) > 2 and _iou(part, rings, area) >= _LEAST_IOU:
            break
    else:
        rings = borders
    return _outline(part, rings, tolerance)


def _approximated(border: Polygon, tolerance: float) -> Polygon:
    return np.asarray(cv2.approxPolyDP(border, tolerance, closed=True)[:, 0], np.float32)


def _outline(part: Region, rings: Sequence[Polygon], tolerance: float) -> Outline:
    corner = np.array([part.left, part.top], np.float32)
    return Outline(part.value, joined(rings) + corner, tolerance)


def _tolerances(largest: float) -> Iterator[float]:
    while largest > _EXACT:
        yield largest
        largest *= _STEP
    yield _EXACT


def _iou(part: Region, rings: Sequence[Polygon], area: int) -> float:
    again = drawn(part.value, rings, (part.pixels.shape[0], part.pixels.shape[1]))
    both = np.count_nonzero(again.pixels & part.pixels[again.window])
    return float(both / (area + again.area - both))


def _borders(part: Region) -> list[Polygon]:
    """The outer border, then those of the holes, within the part's box."""
    # OpenCV's contours run through pixel centres. On a picture of the pixels' corners, edges and
    # centres, they run along the pixels' borders instead.
    height, width = part.pixels.shape
    fine: np.ndarray = np.zeros((2 * height + 1, 2 * width + 1), np.uint8)
    fine[1::2, 1::2] = part.pixels
    cv2.dilate(fine, np.ones((3, 3), np.uint8), dst=fine)
    contours, tree = cv2.findContours(fine, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    order = np.argsort(tree[0, :, 3], kind="stable")  # by parent, of which the outer has none
    return [(_without_stairs(contours[n][:, 0]) / 2).astype(np.float32) for n in order]


def _without_stairs(corners: np.ndarray) -> np.ndarray:
    """Cuts half a pixel off each corner that is a step, and not the meeting of two long edges.

    No pixel changes sides, and a slanting border becomes the straight line that it stands for.
    The contour has cut the inner corners already.
    """
    before, after = np.roll(corners, 1, axis=0) - corners, np.roll(corners, -1, axis=0) - corners
    shorter = np.minimum(np.abs(before).max(axis=1), np.abs(after).max(axis=1))
    is_square = (before * after == 0).all(axis=1)  # one edge is level, and the other upright
    is_step = is_square & (shorter <= 2) & (len(corners) > 4)
    cuts = np.stack([np.sign(before), np.sign(after)], axis=1) * is_step[:, None, None]
    points = (corners[:, None] + cuts).reshape(-1, 2)
    return points[(points != np.roll(points, 1, axis=0)).any(axis=1)]
