"""The fully connected CRF of Krähenbühl and Koltun (2011), with a Potts model."""

import math
from typing import TypedDict, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..ranges import NonNegative, Positive, Whole
from .lattice import LatticeFilter

Probs = TypeVar("Probs", Tensor, np.ndarray)

_LEAST_PROBABILITY = 1e-5
_GAUSSIAN_REACH = 2.5  # in standard deviations
_CACHED_PLANES = 3
_MANY_PLANES = 8  # with more, the lattice waits for memory, and float16 doubles its speed


class CrfSettings(TypedDict, total=False):
    """The arguments of `dense_crf` that a config gives."""

    steps: Whole
    gaussian_xy: Positive
    gaussian_weight: NonNegative
    bilateral_xy: Positive
    bilateral_rgb: Positive
    bilateral_weight: NonNegative


def dense_crf(
    image: Tensor | NDArray[np.uint8],
    probs: Probs,
    steps: int = 10,
    gaussian_xy: float = 1,
    gaussian_weight: float = 3,
    bilateral_xy: float = 67,
    bilateral_rgb: float = 3,
    bilateral_weight: float = 4,
) -> Probs:
    """Mean-field marginals of `probs` [K, H, W] given `image`, uint8 [H, W, 3].

    The defaults are DeepLab-v2's. The result has the type, shape and device of `probs`.
    Several problems on one image, as [N, K, H, W], share the work of building the kernels.
    """
    colours = _as_tensor(image)
    given: Tensor = _as_tensor(probs)
    if colours.dtype != torch.uint8 or given.ndim < 3 or colours.shape != (*given.shape[-2:], 3):
        raise ValueError(
            f"image must be uint8 [H, W, 3] and probs [K, H, W], not {image.dtype} "
            f"{list(colours.shape)} and {list(given.shape)}"
        )
    if min(gaussian_xy, bilateral_xy, bilateral_rgb) <= 0:
        raise ValueError("the kernels' widths must be positive")

    with torch.autocast(given.device.type, enabled=False):
        unary = given.float().clamp(_LEAST_PROBABILITY, 1).log_().contiguous()
        marginals = unary.softmax(dim=-3)
        if unary.shape[-3] > 1:
            points = _appearance(colours.to(unary.device), bilateral_xy, bilateral_rgb)
            many = math.prod(unary.shape[:-2]) > _MANY_PLANES
            bilateral = LatticeFilter(points, bilateral_weight, halved=many)
            gaussian = _GridFilter(points[0].view(unary.shape[-2:]), gaussian_xy, gaussian_weight)
            # A softmax sees only differences, so the first label needs no messages.
            logits, others = unary.clone(), unary[..., 1:, :, :]
            for _ in range(steps):
                leads = marginals[..., 1:, :, :] - marginals[..., :1, :, :]
                messages = bilateral(_by_pixel(leads, bilateral.dtype)).T.view(leads.shape)
                totals = torch.empty_like(leads).copy_(messages).add_(others)
                gaussian.add_to(totals, leads)
                logits[..., 1:, :, :] = totals
                torch.softmax(logits, dim=-3, out=marginals)
    return marginals if isinstance(probs, Tensor) else marginals.numpy()


class _GridFilter:
    """`gain` times a Gaussian kernel between the cells of `grid`, normalised symmetrically."""

    def __init__(self, grid: Tensor, sigma: float, gain: float) -> None:
        reach = max(1, int(_GAUSSIAN_REACH * sigma))
        self._taps = [math.exp(-((step / sigma) ** 2) / 2) for step in range(1, reach + 1)]
        self._scale = (gain / self._blurred(torch.ones_like(grid))).sqrt()

    def add_to(self, total: Tensor, maps: Tensor) -> None:
        # A few planes at a time, so that they stay in a CPU's cache between the taps.
        count = _CACHED_PLANES if maps.is_cpu else maps.numel()
        parts = (each.flatten(0, -3).split(count) for each in (total, maps))
        for out, planes in zip(*parts, strict=True):
            out.addcmul_(self._blurred(planes * self._scale), self._scale)

    def _blurred(self, maps: Tensor) -> Tensor:
        for axis in (-2, -1):
            source, maps, side = maps, maps.clone(), maps.shape[axis]
            for step, tap in enumerate(self._taps[: side - 1], 1):
                for to, of in ((step, 0), (0, step)):
                    shifted = source.narrow(axis, of, side - step)
                    maps.narrow(axis, to, side - step).add_(shifted, alpha=tap)
        return maps


def _as_tensor(array: Tensor | np.ndarray) -> Tensor:
    return array.detach() if isinstance(array, Tensor) else torch.from_numpy(array.copy())


def _appearance(colours: Tensor, sigma_xy: float, sigma_rgb: float) -> Tensor:
    """[5, pixels]: each pixel's place and colour, in standard deviations."""
    rows, columns = (torch.arange(n, device=colours.device) / sigma_xy for n in colours.shape[:2])
    places = torch.meshgrid(columns, rows, indexing="xy")
    return torch.stack([*places, *(colours / sigma_rgb).unbind(-1)]).flatten(1)


def _by_pixel(maps: Tensor, dtype: torch.dtype) -> Tensor:
    """[..., H, W] -> [pixels, planes], by way of channels-last: twice as fast as a transpose."""
    image = maps.flatten(0, -3)[None].to(dtype, memory_format=torch.channels_last)
    return image[0].flatten(1).T
