"""SEAM's four losses, which tie the maps of an image to those of a smaller copy."""

from typing import NamedTuple

import torch
from torch import Tensor

from ...ops.maps import EPS, resize, winners_only
from ...structures import Size
from .classification import classifier_loss
from .reduction import mean_of

_WEAKEST_SHARE, _HARDEST_SHARE = 0.25, 0.2


class View(NamedTuple):
    """Maps [B, 1 + C, h, w]. The losses are those of the maps enlarged to the view's `size`."""

    raw: Tensor
    refined: Tensor
    size: Size

    def enlarged(self, channels: Tensor | None = None) -> "View":
        """With only each image's `channels` [B, K], if those are given."""
        pair = [self.raw, self.refined]
        if channels is not None:
            pair = [maps.take_along_dim(channels[..., None, None], dim=1) for maps in pair]
        raw, refined = (resize(maps, self.size, corners=True) for maps in pair)
        return View(raw, refined, self.size)

    def logits(self) -> Tensor:
        """[B, C, 1, 1]: the means that the classes' raw maps would have when enlarged."""
        down, across = (
            resize(torch.eye(few, device=self.raw.device), (few, many), corners=True).mean(dim=1)
            for few, many in zip(self.raw.shape[-2:], self.size, strict=True)
        )
        return (self.raw[:, 1:] @ across @ down)[..., None, None]


def seam_losses(large: View, small: View, tags: Tensor) -> dict[str, Tensor]:
    # The map of an absent class counts as 0, so most are never enlarged. That halves a CPU's step.
    everything = torch.cat([torch.ones_like(tags[:, :1]), tags], dim=1)
    ordered, channels = everything.sort(dim=1, descending=True, stable=True)
    kept = max(2, int(everything.sum(dim=1).max()))
    present, share = ordered[:, :kept, None, None], kept / everything.shape[1]
    views = [view.enlarged(channels[:, :kept]) for view in (large, small)]
    (raw, refined), (small_raw, small_refined) = (
        [resize(_stretched(maps), small.size, corners=True) * present for maps in view[:2]]
        for view in views
    )
    return dict(
        loss_cls=classifier_loss(torch.stack([large.logits(), small.logits()]), tags),
        loss_min_pool=torch.stack([_weakest(view.refined * present) for view in views]).mean(),
        loss_er=mean_of((raw - small_raw)[:, 1:].abs().mean(dim=(2, 3)).sum(dim=1) / tags.shape[1]),
        loss_ecr=_hardest(refined, small_raw, share) + _hardest(small_refined, raw, share),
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


def _hardest(refined: Tensor, other_raw: Tensor, share: float) -> Tensor:
    """These maps are that `share` of all. The others' errors are 0."""
    errors = (winners_only(other_raw.detach()[:, 1:]) - refined).abs().flatten(1)
    count = int(_HARDEST_SHARE * round(errors.shape[1] / share))
    if count < errors.shape[1]:
        errors = errors.topk(count, sorted=False).values
    return mean_of(errors.sum(dim=1) / count)
