"""Paints on mask values, with hard edges."""

from collections.abc import Sequence
from math import floor

import numpy as np
from PIL import Image, ImageDraw

from ..store.images import Pixels

_DOT_SHARE, _LEAST_DOT = 1 / 150, 1.5  # of the longer side, and in pixels


def painted(
    values: Pixels, points: Sequence[tuple[float, float]], radius: float, value: int
) -> Pixels:
    """A copy of `values` with a round brush drawn along `points`."""
    picture = Image.fromarray(values).copy()
    draw, reach = ImageDraw.Draw(picture), round(radius - 0.5)
    pixels = [(floor(x), floor(y)) for x, y in points]
    draw.line(pixels, value, 2 * reach + 1)
    draw.point(pixels, value)
    for x, y in pixels:
        draw.ellipse((x - reach, y - reach, x + reach, y + reach), value)
    return np.array(picture)


def dotted(values: Pixels, point: tuple[float, float], value: int) -> Pixels:
    return painted(values, [point], max(_LEAST_DOT, _DOT_SHARE * max(values.shape)), value)
