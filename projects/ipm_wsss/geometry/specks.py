"""Takes the specks and pinholes out of a mask."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ..structures import IGNORE
from .regions import cropped, values_in

_SPECK_SIDE = 0.0125  # of the image's long side
_LONGEST_SIDE = 2048  # a larger image tends to show more things, and not larger ones
_SHARE_OF_LARGEST = 0.1
_CRACK_LENGTH = 3  # in sides of a speck


def without_specks(mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A copy in which each speck has the values around it. 255 neither goes nor spreads.

    A speck is a connected region, of a class or of the background, that is small in the image
    and small beside the largest of its value, and that is not long. So a class keeps its last
    region, a field of small objects keeps them all, and a crack keeps its pieces.
    """
    side = _SPECK_SIDE * min(max(mask.shape), _LONGEST_SIDE)
    # In a frame of 255 every pixel has four neighbours.
    framed = np.pad(mask, 1, constant_values=IGNORE)
    specks = [_speck_pixels(framed, value, side) for value in values_in(mask)]
    if specks:
        _fill(framed, np.concatenate(specks))
    return np.ascontiguousarray(framed[1:-1, 1:-1])


def _speck_pixels(mask: NDArray[np.uint8], value: int, side: float) -> NDArray[np.intp]:
    """Their places in the flattened mask."""
    whole = cropped(value, mask == value)
    # Where a class connects at a corner, the background cannot.
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        whole.pixels.view(np.uint8), connectivity=8 if value else 4
    )
    widths, heights, areas = stats[:, 2:].T
    is_speck = areas < min(side**2, _SHARE_OF_LARGEST * areas[1:].max())
    is_speck &= np.hypot(widths, heights) < _CRACK_LENGTH * side
    is_speck[0] = False
    if not is_speck.any():
        return np.empty(0, np.intp)
    rows, columns = np.nonzero(is_speck[labels])
    return (rows + whole.top) * mask.shape[1] + columns + whole.left


def _fill(mask: NDArray[np.uint8], places: NDArray[np.intp]) -> None:
    """From the rim inwards, so that every pixel joins a region that stays."""
    flat, width = mask.reshape(-1), mask.shape[1]
    were, flat[places] = flat[places], IGNORE
    while len(places):
        around = np.stack([flat[places + step] for step in (-1, 1, -width, width)])
        votes = (around[:, None] == around).sum(axis=0, dtype=np.uint8) * (around != IGNORE)
        flat[places] = chosen = np.take_along_axis(around, votes.argmax(axis=0)[None], 0)[0]
        if (left := chosen == IGNORE).all():
            break
        places, were = places[left], were[left]
    flat[places] = were  # only 255 lies around these
