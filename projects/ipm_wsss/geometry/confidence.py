"""How sure a segmenter is of a region."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from ..structures import Size
from .regions import Region

_SAMPLED_PIXELS = 4096


def confidence_in(region: Region, probabilities: Mapping[int, np.ndarray], size: Size) -> float:
    """The mean probability of its class, from maps by mask value on any grid that spans `size`."""
    if (coarse := probabilities.get(region.value)) is None:
        return 0.0
    step = max(1, int((region.area / _SAMPLED_PIXELS) ** 0.5))
    step = step if region.pixels[::step, ::step].any() else 1
    places = step * np.argwhere(region.pixels[::step, ::step]) + (region.top, region.left)
    on_grid = (places + 0.5) * coarse.shape / size - 0.5
    return float(ndimage.map_coordinates(coarse, on_grid.T, order=1, mode="nearest").mean())
