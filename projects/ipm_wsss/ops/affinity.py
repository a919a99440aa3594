"""Pairs of nearby pixels, and how strongly an edge map or their features link them."""

from functools import cache

import torch
from torch import Tensor

Offset = tuple[int, int]  # dy, dx


@cache
def half_disc(radius: int) -> tuple[Offset, ...]:
    """Offsets shorter than `radius`, one of each opposite pair."""
    return tuple(
        (dy, dx)
        for dy in range(radius)
        for dx in range(1 - radius, radius)
        if dy * dy + dx * dx < radius * radius and (dy > 0 or dx > 0)
    )


@cache
def path_to(dy: int, dx: int) -> tuple[Offset, ...]:
    """Grid points less than 1 from the segment (0, 0) to (dy, dx), both ends included."""
    return tuple(
        (y, x)
        for y in range(dy + 1)
        for x in range(min(0, dx), max(0, dx) + 1)
        if (y * dx - x * dy) ** 2 < dy * dy + dx * dx
    )


def shifted(grid: Tensor, offset: Offset, radius: int) -> Tensor:
    """View of `grid` [..., h, w] at `offset` from every source pixel.

    Source pixels are those with all their partners inside the grid, so the view is
    [..., h - (radius - 1), w - 2 (radius - 1)].
    """
    (dy, dx), (height, width), margin = offset, grid.shape[-2:], radius - 1
    return grid[..., dy : height - margin + dy, margin + dx : width - margin + dx]


def pair_ends(grid: Tensor, radius: int) -> tuple[Tensor, Tensor]:
    """`grid` [..., h, w] at the sources [..., 1, h', w'] and at their partners [..., P, h', w']."""
    partners = [shifted(grid, offset, radius) for offset in half_disc(radius)]
    return shifted(grid, (0, 0), radius).unsqueeze(-3), torch.stack(partners, dim=-3)


def feature_affinity(features: Tensor, radius: int) -> Tensor:
    """exp(-mean absolute difference) of each pair: [B, C, h, w] -> [B, P, h', w']."""
    source = shifted(features, (0, 0), radius)
    partners = (shifted(features, offset, radius) for offset in half_disc(radius))
    return torch.stack([(source - x).abs().mean(dim=1) for x in partners], dim=1).neg().exp()


def path_affinity(edge: Tensor, radius: int) -> Tensor:
    """1 minus the strongest edge between each pair: [B, h, w] -> [B, P, h', w']."""
    # The maxima are taken over ranks, so that autograd stores one gather instead of
    # every point of every path (14 times more at radius 10).
    values, order = edge.flatten(1).sort(dim=1)
    ranks = order.argsort(dim=1).int().view(edge.shape)
    strongest = []
    for offset in half_disc(radius):
        first, *rest = (shifted(ranks, point, radius) for point in path_to(*offset))
        best = first.clone()
        for rank in rest:
            torch.maximum(best, rank, out=best)
        strongest.append(best)
    index = torch.stack(strongest, dim=1)
    return (1 - values).gather(1, index.flatten(1).long()).view(index.shape)
