"""`ops.dense_crf` in operations that ONNX has. That one owes its speed to NumPy and SciPy."""

import inspect
import math
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..ops.crf import _GAUSSIAN_REACH, _LEAST_PROBABILITY, _appearance, dense_crf
from ..ops.lattice import _basis

Filter = Callable[[Tensor], Tensor]

_STRIDES = [2 ** (12 * axis) for axis in range(5)]  # a key has 12 bits for each of the axes


class GraphCrf(nn.Module):
    """It is called as `dense_crf` is, with `probs` [K, H, W]."""

    basis: Tensor

    def __init__(self) -> None:
        super().__init__()
        # A copy, because tracing must not fill its cache.
        self.register_buffer("basis", _basis(5, torch.device("cpu")).clone())

    def forward(self, image: Tensor, probs: Tensor, **settings: float) -> Tensor:
        parameters = inspect.signature(dense_crf).parameters
        chosen = {name: each.default for name, each in parameters.items()} | settings
        points = _appearance(image.float(), chosen["bilateral_xy"], chosen["bilateral_rgb"])
        ones, blurred = torch.ones_like(probs[:1]), partial(_blurred, sigma=chosen["gaussian_xy"])
        bilateral = _normalised(self._lattice(points), chosen["bilateral_weight"], ones)
        gaussian = _normalised(blurred, chosen["gaussian_weight"], ones)
        unary = probs.clamp_min(_LEAST_PROBABILITY).log()
        marginals = unary.softmax(dim=0)
        for _ in range(int(chosen["steps"])):
            marginals = (unary + bilateral(marginals) + gaussian(marginals)).softmax(dim=0)
        return marginals

    def _lattice(self, points: Tensor) -> Filter:
        position, strides = (self.basis @ points).T, torch.tensor(_STRIDES)
        cell = position.floor()
        levels, axes = (position - cell).topk(5, dim=1)
        weights = (F.pad(levels, (1, 0), value=1.0) - F.pad(levels, (0, 1))).T[..., None]
        corners = (cell.long() * strides).sum(1, True) + F.pad(strides[axes].cumsum(1), (1, 0))
        keys, vertices = torch.unique(corners.T, return_inverse=True)
        neighbours, present = _neighbours(keys, [*_STRIDES, sum(_STRIDES)])

        def filtered(maps: Tensor) -> Tensor:
            values = maps.flatten(1).T
            sums = values.new_zeros(keys.shape[0], values.shape[1])
            for vertex, weight in zip(vertices, weights, strict=True):
                sums = sums.scatter_add(0, vertex[:, None].expand_as(values), weight * values)
            for pair, is_there in zip(neighbours, present, strict=True):
                sums = sums + (F.embedding(pair, sums) * is_there).sum(dim=0) / 2
            return (F.embedding(vertices, sums) * weights).sum(dim=0).T.reshape(maps.shape)

        return filtered


def _neighbours(keys: Tensor, steps: list[int]) -> tuple[Tensor, Tensor]:
    """[steps, 2, keys]: the places of the keys a step before and after each, and which exist.

    ONNX cannot search, so the keys and the sought ones are numbered together.
    """
    shifts = torch.tensor([0, *(sign * step for step in steps for sign in (-1, 1))])
    _, numbers = torch.unique(shifts[:, None] + keys, return_inverse=True)
    places = torch.full_like(numbers.flatten(), -1)
    places = places.scatter(0, numbers[0], torch.arange(keys.shape[0]))
    found = places[numbers[1:]].unflatten(0, (len(steps), 2))
    return found.clamp_min(0), (found >= 0)[..., None].float()


def _blurred(maps: Tensor, sigma: float) -> Tensor:
    reach = max(1, int(_GAUSSIAN_REACH * sigma))
    taps = torch.tensor([math.exp(-((step / sigma) ** 2) / 2) for step in range(-reach, reach + 1)])
    return F.conv2d(maps[:, None], torch.outer(taps, taps)[None, None], padding=reach)[:, 0]


def _normalised(kernel: Filter, gain: float, ones: Tensor) -> Filter:
    scale = (gain / kernel(ones)).sqrt()
    return lambda maps: kernel(maps * scale) * scale
