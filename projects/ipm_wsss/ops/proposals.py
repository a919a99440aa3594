"""Where to ask for class-agnostic regions, and how those vote on labels and part objects."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .maps import EPS

_RIM = 2  # cells around the classes, whose regions say where the classes end
_RIM_SHARE = 0.4  # of the points
_PLACE_WEIGHT = 0.5  # of a cell's place, beside its feature of unit length
_KMEANS_STEPS = 4
_VOTING_ROUNDS = 2
_SURE_OBJECT = 0.8  # a region's quality, and the share of it that one label holds
_MOST_OVERLAP = 0.2  # of an object, with the larger ones
_LEAST_OBJECT = 0.1  # of the largest of its label


def winners(scores: Tensor) -> Tensor:
    """[K, ...] -> 0/1 of that shape. Ties go to the first."""
    best = scores.max(dim=0, keepdim=True).indices
    return torch.zeros_like(scores).scatter_(0, best, 1)


def points_on(shares: Tensor, features: Tensor, count: int) -> Tensor:
    """About `count` points [P, 2] as x, y from 0 to 1, on unlike parts of the classes and rim.

    `shares` [K, h, w] say how much of each cell of `features` [C, h, w] a class holds. A class
    gets points by the root of its area, so that a small one is asked about too.
    """
    height, width = shares.shape[1:]
    inside = shares > shares.amax(dim=(1, 2), keepdim=True) / 2
    taken = inside.any(dim=0, keepdim=True)
    rim = (F.max_pool2d(taken.float(), 2 * _RIM + 1, 1, _RIM) > 0) & ~taken
    roots = inside.sum(dim=(1, 2)).sqrt()
    portions = F.pad((1 - _RIM_SHARE) * roots / (roots.sum() + EPS), (0, 1), value=_RIM_SHARE)
    sides = [(torch.arange(side) + 0.5) / side for side in (width, height)]
    places = torch.stack(torch.meshgrid(*sides, indexing="xy"), dim=-1)
    cells = torch.cat([F.normalize(features, dim=0).permute(1, 2, 0), _PLACE_WEIGHT * places], -1)
    groups = zip(torch.cat([inside, rim]), (count * portions).round().tolist(), strict=True)
    return torch.cat([places[own][_medoids(cells[own], max(1, int(n)))] for own, n in groups])


def _medoids(rows: Tensor, count: int) -> Tensor:
    """The indices of the rows nearest to the centres of k-means."""
    if len(rows) <= count:
        return torch.arange(len(rows))
    centres = rows[torch.linspace(0, len(rows) - 1, count).long()]
    for _ in range(_KMEANS_STEPS):
        members = winners(-torch.cdist(centres, rows))
        centres = members @ rows / members.sum(dim=1, keepdim=True).clamp_min(1)
    return torch.cdist(centres, rows).argmin(dim=1).unique()


def vote(regions: Tensor, quality: Tensor, scores: Tensor, inertia: float) -> Tensor:
    """New `scores` [K, N] for N pixels, from soft `regions` [R, N] with their `quality` [R].

    A region votes, over its whole area, for the label that holds most of it. Votes add as squares,
    so that many weak ones do not drown a strong one. The old scores count `inertia` times.
    """
    voted, squares = scores, regions.square()
    for _ in range(_VOTING_ROUNDS):
        shares = shares_of(winners(voted), regions)
        weights = (quality * shares).square() * (shares > 0.5)
        voted = (weights @ squares).sqrt() + inertia * scores
    return voted


def shares_of(labels: Tensor, regions: Tensor) -> Tensor:
    """[K, R]: how much of each of `regions` [R, N] each of `labels` [K, N] holds."""
    return labels @ regions.T / regions.sum(dim=1).clamp_min(1)


def objects_among(regions: Tensor, quality: Tensor, labels: Tensor) -> Tensor:
    """[N]: the largest sure regions within the 0/1 `labels` [K, N], numbered from 1.

    A smaller region that overlaps one of them is a part of it. Pixels outside them all are 0.
    """
    regions = regions.round()
    share, label = shares_of(labels, regions).max(dim=0)
    areas = regions.sum(dim=1) * (torch.minimum(quality, share) > _SURE_OBJECT)
    overlaps, sizes, owners = (regions @ regions.T).tolist(), areas.tolist(), label.tolist()
    chosen, largest = list[int](), dict[int, float]()
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        size = sizes[index]
        large = size > _LEAST_OBJECT * largest.setdefault(owners[index], size)
        if large and sum(overlaps[index][other] for other in chosen) < _MOST_OVERLAP * size:
            chosen.append(index)
    numbers = torch.arange(len(chosen) + 1, device=regions.device)[:, None]
    return (F.pad(regions[chosen], (0, 0, 1, 0)) * numbers).amax(dim=0).long()
