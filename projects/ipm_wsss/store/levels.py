"""Brings 10-, 12- and 16-bit, signed and float pixels to 8 bits."""

import math

import numpy as np
from numpy.typing import NDArray

_WHITES = (1, 255, *(2**bits - 1 for bits in range(10, 17)))
_SAMPLED_PIXELS = 250_000
_FEW_LEVELS = 8  # so few may fit a scale's steps by chance


def to_eight_bits(levels: NDArray) -> NDArray[np.uint8]:
    """[h, w] or [h, w, bands]. All bands share one range, so that colours keep their balance."""
    black, white = _range(levels)
    with np.errstate(over="ignore", invalid="ignore"):  # at the largest float, a mark of no data
        scaled = (levels.astype(np.float32) - black) * (255 / (white - black))
    return np.nan_to_num(scaled, copy=False).round().clip(0, 255).astype(np.uint8)


def _range(levels: NDArray) -> tuple[float, float]:
    """The smallest usual scale that holds the levels, if they fill enough of it; else their own."""
    step = math.ceil(math.sqrt(levels.shape[0] * levels.shape[1] / _SAMPLED_PIXELS))
    sample = levels[::step, ::step].astype(np.float64)
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        return 0, 1
    low, high = _without_strays(sample)
    white = next((white for white in _WHITES if high <= white), None)
    if low == high:
        return 0, white or high
    if not white or low < 0:
        return low, high
    if copied := _white_of_a_copy(sample[(low <= sample) & (sample <= high)], high):
        return 0, copied
    fits = high >= white / 4 and high - low >= white / 8  # any less would look dark or flat
    whole = white == 255 and (sample == sample.round()).all()  # 8-bit levels, however stored
    return (0, white) if fits or whole else (low, high)


def _white_of_a_copy(sample: NDArray, high: float) -> float | None:
    """The gaps between a deep copy's levels give away its scale, however dark the photo is."""
    levels = np.unique(sample)
    if not _FEW_LEVELS < len(levels) <= 256:
        return None
    for white in reversed(_WHITES):
        for step in (white / 255, (white + 1) / 256) if white > 1 else (1 / 255,):
            steps = (levels / step).round()
            near = np.abs(steps * step - levels).max() < min(1, step / 4)
            if high <= white and near and np.diff(steps).all():
                return 255 * step
    return None


def _without_strays(sample: NDArray) -> tuple[float, float]:
    """The lowest and highest level, but for hot pixels and marks of no data far from the rest."""
    low, high = float(sample.min()), float(sample.max())
    inner = sample[(low < sample) & (sample < high)]
    if not inner.size:
        return low, high
    first, last = np.percentile(inner, (0.1, 99.9)).tolist()
    if first == last:
        return low, high
    far = last - first
    return first if first - low > 2 * far else low, last if high - last > 8 * far else high
