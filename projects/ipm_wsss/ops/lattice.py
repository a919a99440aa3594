"""Gaussian filtering in any number of dimensions on the permutohedral lattice.

The method is that of Adams, Baek and Davis (2010): spread each point's value over the corners
of its simplex, blur along the lattice's axes, and read the values back.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


class GaussianFilter:
    """The unit Gaussian kernel between `points` [N, d], normalised symmetrically."""

    def __init__(self, points: Floats) -> None:
        corners, weights, keys, table = _enclose(np.ascontiguousarray(points, np.float32))
        self._corners, self._weights = corners, weights
        self._neighbours = _find_neighbours(keys, table)
        mass = np.zeros((len(points), 1), np.float32)
        self.add_filtered(np.ones_like(mass), 1.0, mass)
        self._weights /= np.sqrt(mass)

    def add_filtered(self, values: Floats, gain: float, out: Floats) -> None:
        """Add `gain` times the filtered `values` [N, K] to `out` [N, K]."""
        _filter(self._corners, self._weights, self._neighbours, values, np.float32(gain), out)


@_compiled
def _slot(keys: Ints, table: Ints, key: Ints) -> int:
    """Where `key` is, or would go, in an open-addressing table of row numbers of `keys`."""
    code = 0
    for coordinate in key:
        code = (code + coordinate) * 2654435761
    slot = (code >> 20) & (len(table) - 1)
    while table[slot]:
        differs = False
        for axis in range(len(key)):
            differs |= keys[table[slot], axis] != key[axis]
        if not differs:
            break
        slot = (slot + 1) & (len(table) - 1)
    return slot


@_compiled
def _enclose(points: Floats) -> tuple[Ints, Floats, Ints, Ints]:
    """Each point's simplex corners and barycentric weights, then the corners' keys and table.

    Corners are numbered from 1. Number 0 stands for a lattice point that nothing reached.
    """
    count, dims = points.shape
    size = dims + 1
    corners = np.empty((count, size), np.int32)
    weights = np.empty((count, size), np.float32)
    keys = np.empty((count * size + 1, dims), np.int32)
    table = np.zeros(4096, np.int32)
    found = 0

    axes = np.arange(1, size)
    stretch = size * np.sqrt(2 / 3 / (axes * (axes + 1)))
    lifted = np.empty(size)
    share = np.empty(size + 1)
    origin, rank = np.empty(size, np.int32), np.empty(size, np.int32)
    last_origin, last_rank = np.zeros(size, np.int32), np.full(size, -1, np.int32)
    key = np.empty(dims, np.int32)

    for point in range(count):
        # Lift the point into the plane whose coordinates sum to 0.
        tail = 0.0
        for axis in range(dims, 0, -1):
            coordinate = points[point, axis - 1] * stretch[axis - 1]
            lifted[axis] = tail - axis * coordinate
            tail += coordinate
        lifted[0] = tail

        # The nearest multiples of `size`, and the order of the remainders, name the simplex.
        excess = 0
        for axis in range(size):
            nearest = int(np.floor(lifted[axis] / size + 0.5))
            origin[axis] = nearest * size
            lifted[axis] -= origin[axis]
            excess += nearest
        rank[:] = excess
        for axis in range(size):
            for other in range(axis):
                larger = lifted[other] < lifted[axis]
                rank[other] += larger
                rank[axis] += 1 - larger
        share[:] = 0
        moved = False
        for axis in range(size):
            wrap = size * (int(rank[axis] < 0) - int(rank[axis] > dims))
            rank[axis] += wrap
            origin[axis] += wrap
            remainder = (lifted[axis] - wrap) / size
            share[dims - rank[axis]] += remainder
            share[size - rank[axis]] -= remainder
            moved |= rank[axis] != last_rank[axis] or origin[axis] != last_origin[axis]
            last_rank[axis], last_origin[axis] = rank[axis], origin[axis]
        share[0] += 1 + share[size]

        if 2 * (found + size) > len(table):
            table = np.zeros(4 * len(table), np.int32)
            for row in range(1, found + 1):
                table[_slot(keys, table, keys[row])] = row
        for corner in range(size):
            weights[point, corner] = share[corner]
            if not moved:  # neighbouring pixels often share a simplex
                corners[point, corner] = corners[point - 1, corner]
                continue
            for axis in range(dims):
                key[axis] = origin[axis] + corner - size * (rank[axis] > dims - corner)
            slot = _slot(keys, table, key)
            if not table[slot]:
                found += 1
                keys[found] = key
                table[slot] = found
            corners[point, corner] = table[slot]
    return corners, weights, keys[: found + 1], table


@_compiled
def _find_neighbours(keys: Ints, table: Ints) -> Ints:
    """[d + 1, corners, 2]: the two lattice points beside each corner along each axis."""
    count, dims = keys.shape
    neighbours = np.zeros((dims + 1, count, 2), np.int32)
    key = np.empty(dims, np.int32)
    for direction in range(dims + 1):
        for row in range(1, count):
            for axis in range(dims):
                key[axis] = keys[row, axis] + (dims if axis == direction else -1)
            other = table[_slot(keys, table, key)]
            neighbours[direction, row, 0] = other
            neighbours[direction, other, 1] = row
    return neighbours


@_compiled
def _filter(
    corners: Ints, weights: Floats, neighbours: Ints, values: Floats, gain: np.float32, out: Floats
) -> None:
    count, channels = values.shape
    size, vertices = neighbours.shape[:2]
    grid = np.zeros((vertices, channels), np.float32)
    for point in range(count):
        for corner in range(size):
            vertex, weight = np.uint32(corners[point, corner]), weights[point, corner]
            for channel in range(channels):
                grid[vertex, channel] += weight * values[point, channel]

    blurred = np.zeros_like(grid)
    for direction in range(size):
        for row in range(1, vertices):
            before = np.uint32(neighbours[direction, row, 0])
            after = np.uint32(neighbours[direction, row, 1])
            for channel in range(channels):
                sides = grid[before, channel] + grid[after, channel]
                blurred[row, channel] = grid[row, channel] + np.float32(0.5) * sides
        grid, blurred = blurred, grid

    for point in range(count):
        for corner in range(size):
            vertex, weight = np.uint32(corners[point, corner]), gain * weights[point, corner]
            for channel in range(channels):
                out[point, channel] += weight * grid[vertex, channel]
