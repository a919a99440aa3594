"""Gaussian filtering in any number of dimensions on the permutohedral lattice.

The method is that of Adams, Baek and Davis (2010): spread each point's value over the corners
of its simplex, blur along the lattice's axes, and read the values back. In the lattice's own
basis its points are the integer grid, and a simplex is a path across a cell, one axis at a time.
"""

import math
from functools import cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from scipy.sparse import csr_array
from torch import Tensor

_FRACTION_BITS, _AXIS_BITS = 22, 3
_LARGEST_HALF_SUM = 2**13  # an eighth of float16's range


class _Sums(NamedTuple):
    """A sparse matrix: output i sums the weighted `rows` from `starts[i]` to the next start."""

    rows: Tensor
    starts: Tensor
    weights: Tensor

    def __call__(self, values: Tensor) -> Tensor:
        if values.is_cpu and values.shape[1] == 1:  # as for two labels; SciPy is twice as fast
            parts = (self.weights.numpy(), self.rows.numpy(), self.starts.numpy())
            matrix = csr_array(parts, shape=(len(self.starts) - 1, len(values)))
            return torch.from_numpy(matrix @ values.numpy())
        # With few columns this is several times as fast as torch's sparse product.
        return F.embedding_bag(
            self.rows,
            values,
            self.starts,
            mode="sum",
            per_sample_weights=self.weights,
            include_last_offset=True,
        )


class LatticeFilter:
    """`gain` times the unit Gaussian kernel between `points` [d, N], normalised symmetrically.

    With `halved` its `dtype` is float16, unless sums of values up to 1 would not fit in that.
    """

    def __init__(self, points: Tensor, gain: float = 1, halved: bool = False) -> None:
        dims, count = points.shape
        corners, weights, strides = _enclose(points)
        keys, order = _sorted(corners.flatten())
        keys, vertex, sizes = keys.unique_consecutive(return_inverse=True, return_counts=True)
        vertices = torch.empty_like(order, dtype=torch.int32).scatter_(0, order, vertex.int())
        sources = order.int().floor_divide_(dims + 1)
        starts = F.pad(sizes.cumsum(0, dtype=torch.int32), (1, 0))
        splat = _Sums(sources, starts, weights.flatten().index_select(0, order))
        blurs = [_blur(keys, step) for step in (*strides, sum(strides))]
        read = _Sums(vertices, _every(dims + 1, count, vertices), weights.flatten())
        self._stages = [splat, *blurs, read]

        scale = (gain / self(points.new_ones(count, 1))).sqrt_()
        weights *= scale
        splat.weights.mul_(scale[:, 0].index_select(0, sources))
        fits = halved and gain < _LARGEST_HALF_SUM * scale.min()
        self.dtype = torch.float16 if fits else points.dtype
        self._stages = [s._replace(weights=s.weights.to(self.dtype)) for s in self._stages]

    def __call__(self, values: Tensor) -> Tensor:
        """[N, K] -> [N, K]."""
        for stage in self._stages:
            values = stage(values)
        return values


@cache
def _basis(dims: int, device: torch.device) -> Tensor:
    """[d, d]: from a point to its coordinates along the lattice's axes."""
    axes = torch.arange(1, dims + 1)
    lift = torch.ones(dims + 1, dims).triu() - F.pad(axes.diag(), (0, 0, 1, 0))
    return ((lift[-1] - lift[:-1]) * (2 / 3 / (axes * (axes + 1))).sqrt()).to(device)


def _enclose(points: Tensor) -> tuple[Tensor, Tensor, list[int]]:
    """Keys and weights [N, d + 1] of each point's corners, and what each axis adds to a key."""
    position = _basis(len(points), points.device).to(points) @ points
    cell = position.floor()
    fractions = position.sub_(cell).mul_(2**_FRACTION_BITS).int()
    cell -= cell.amin(dim=1, keepdim=True)
    extents = [int(last) + 3 for last in cell.amax(dim=1).tolist()]  # so no step wraps round
    if math.prod(extents) >= 2**62:
        raise ValueError("the kernel is too narrow for an image of this size")
    strides = [math.prod(extents[axis + 1 :]) for axis in range(len(extents))]

    # The path takes the axes by falling fraction. Sorting whole planes beats sorting N short rows.
    planes = [(plane << _AXIS_BITS) + axis for axis, plane in enumerate(fractions)]
    for end in range(len(planes) - 1, 0, -1):
        for i in range(end):
            planes[i : i + 2] = planes[i].maximum(planes[i + 1]), planes[i].minimum(planes[i + 1])
    steps = torch.tensor(strides, device=points.device)
    keys = [(cell.long() * steps[:, None]).sum(dim=0)]
    for plane in planes:
        keys.append(keys[-1] + steps.index_select(0, plane & (2**_AXIS_BITS - 1)))
    levels = torch.stack(planes).bitwise_right_shift_(_AXIS_BITS) / 2**_FRACTION_BITS
    weights = F.pad(levels, (0, 0, 1, 0), value=1.0) - F.pad(levels, (0, 0, 0, 1))
    return torch.stack(keys, dim=1), weights.T.contiguous(), strides


def _blur(keys: Tensor, step: int) -> _Sums:
    """Adds to each of the sorted `keys` half of those `step` before and after it."""
    own = torch.arange(len(keys), dtype=torch.int32, device=keys.device)
    after = _places(keys[:-1], keys + step)
    has_after = keys.index_select(0, after) == keys + step
    # The others land in a spare place, because selecting them would make a GPU wait.
    places = torch.where(has_after, after, len(keys)).long()
    before = F.pad(own, (0, 1)).scatter_(0, places, own)[:-1]
    rows = torch.stack([before, own, after], dim=1).flatten()
    weights = torch.stack([(before != own) * 0.5, torch.ones_like(own), has_after * 0.5], dim=1)
    return _Sums(rows, _every(3, len(keys), rows), weights.flatten())


def _sorted(keys: Tensor) -> tuple[Tensor, Tensor]:
    """As `keys.sort()`. On a CPU, NumPy's sort of keys with their places packed in is faster."""
    bits = len(keys).bit_length()
    if not keys.is_cpu or int(keys.max()).bit_length() + bits > 63:
        return keys.sort(stable=True)
    packed = (keys << bits).add_(torch.arange(len(keys)))
    packed.numpy().sort()
    return packed >> bits, packed.bitwise_and_(2**bits - 1)


def _places(keys: Tensor, sought: Tensor) -> Tensor:
    """Both are sorted, which NumPy's search makes use of and torch's does not."""
    if keys.is_cpu:
        return torch.from_numpy(keys.numpy().searchsorted(sought.numpy())).int()
    return torch.searchsorted(keys, sought, out_int32=True)


def _every(length: int, count: int, like: Tensor) -> Tensor:
    return torch.arange(0, length * count + 1, length, dtype=like.dtype, device=like.device)
