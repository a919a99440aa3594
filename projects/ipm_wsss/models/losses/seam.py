"""SEAM's four losses, which tie the maps of an image to those of a smaller copy."""

from typing import NamedTuple

import torch
from torch import Tensor

from ...ops.maps import EPS, resize, winners_only
from .classification import classifier_loss
from .reduction import mean_of

_WEAKEST_SHARE, _HARDEST_SHARE = 0.25, 0.2


class View(NamedTuple):
    """[B, 1 + C, H, W] each, at the size of the view."""

    raw: Tensor
    refined: Tensor


def seam_losses(large: View, small: View, tags: Tensor) -> dict[str, Tensor]:
    views, size = (large, small), (small.raw.shape[-2], small.raw.shape[-1])
    present = torch.cat([torch.ones_like(tags[:, :1]), tags], dim=1)[..., None, None]
    first, second = (
        View(*(resize(_stretched(maps), size, corners=True) * present for maps in view))
        for view in views
    )
    return dict(
        loss_cls=classifier_loss(
            torch.stack([view.raw[:, 1:].mean(dim=(2, 3), keepdim=True) for view in views]), tags
        ),
        loss_min_pool=(_weakest(large.refined * present) + _weakest(small.refined * present)) / 2,
        loss_er=mean_of((first.raw - second.raw)[:, 1:].abs()),
        loss_ecr=_hardest(first.refined, second.raw) + _hardest(second.refined, first.raw),
    )


def _stretched(maps: Tensor) -> Tensor:
    """Each map's positive part, from its lowest to its highest value."""
    flat = maps.relu().flatten(2)
    low, high = flat.min(dim=2, keepdim=True).values, flat.max(dim=2, keepdim=True).values
    return ((flat - low - EPS).relu() / (high - low + EPS)).view(maps.shape)


def _weakest(refined: Tensor) -> Tensor:
    """Some part of every image is background."""
    best = refined[:, 1:].max(dim=1).values.flatten(1)
    count = int(_WEAKEST_SHARE * best.shape[1])
    return mean_of(best.topk(count, largest=False, sorted=False).values.relu())


def _hardest(refined: Tensor, other_raw: Tensor) -> Tensor:
    errors = (winners_only(other_raw.detach()[:, 1:]) - refined).abs().flatten(1)
    return mean_of(errors.topk(int(_HARDEST_SHARE * errors.shape[1]), sorted=False).values)
