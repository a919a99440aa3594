"""A linear classifier of patches that learns from whole images' tags."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmengine.dist import all_reduce
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.maps import EPS
from ...ranges import Count, NonNegative, Positive, Share
from ..losses.reduction import global_mean, mean_of


@MODELS.register_module()
class InstanceHead(nn.Module):
    """Multiple-instance learning: a tag needs some patch, and no tag allows none.

    So every patch of an image without the tag is evidence of what the class is not.

    Args:
        context: The share of an image's own mean in what is subtracted from its features. The
            rest is the mean of all images.
        length: The features are then scaled to about this length.
        owned, ownership: Without a background, each tag must own so many patches, and that
            part of the loss has this weight.
    """

    images: Tensor
    tag_counts: Tensor
    feature_sum: Tensor
    spread_sum: Tensor

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        context: Share = 0.5,
        length: Positive = 8,
        owned: Count = 8,
        ownership: NonNegative = 0.3,
    ) -> None:
        super().__init__()
        self.context, self.length, self.owned, self.ownership = context, length, owned, ownership
        self.weight = nn.Parameter(torch.zeros(num_classes - 1, sum(in_channels)))
        self.bias = nn.Parameter(torch.zeros(num_classes - 1))
        # Sums over the images seen so far, which spare the training a pass of its own.
        self.register_buffer("images", torch.zeros(()))
        self.register_buffer("tag_counts", torch.zeros(num_classes - 1))
        self.register_buffer("feature_sum", torch.zeros(sum(in_channels)))
        self.register_buffer("spread_sum", torch.zeros(()))
        self.levels = len(in_channels)

    def forward(self, features: Tensor) -> Tensor:
        """One image's levels [C, h, w] -> logits [classes, h, w]."""
        seen = self.images.clamp_min(1)
        mean = self.feature_sum / seen
        # A feature's square is the number of its levels, and the context takes this much off it.
        shared = self.context * (2 - self.context)
        variance = self.levels - shared * self.spread_sum / seen - (1 - shared) * mean @ mean
        raw = self.weight @ features.flatten(1)
        around = self.context * raw.mean(dim=1) + (1 - self.context) * self.weight @ mean
        logits = (raw - around[:, None]) * self.length / variance.clamp_min(EPS).sqrt()
        return (logits + self.bias[:, None]).unflatten(1, features.shape[1:])

    def loss(self, batch: Sequence[Tensor], tags: Tensor, has_background: bool) -> Tensor:
        """Each image's levels, and their tags as 0/1 [B, classes]."""
        self._observe(batch, tags)
        logits = [self(features).flatten(1) for features in batch]
        return self._presence(logits, tags) if has_background else self._cover(logits, tags)

    @torch.no_grad()
    def _observe(self, batch: Sequence[Tensor], tags: Tensor) -> None:
        means = torch.stack([features.mean(dim=(1, 2)) for features in batch])
        sums = (self.images, self.tag_counts, self.feature_sum, self.spread_sum)
        added = (tags.new_tensor(len(tags)), tags.sum(0), means.sum(0), means.square().sum())
        for total, part in zip(sums, added, strict=True):
            all_reduce(part)
            total += part

    def _presence(self, logits: Sequence[Tensor], tags: Tensor) -> Tensor:
        """A class's tagged and untagged images weigh the same, however rare either is."""
        pooled = torch.stack([each.logsumexp(dim=1) - math.log(each.shape[1]) for each in logits])
        share = (self.tag_counts + 1) / (self.images + 2)
        weights = tags / share + (1 - tags) / (1 - share)
        return mean_of(F.binary_cross_entropy_with_logits(pooled, tags, weights, reduction="none"))

    def _cover(self, logits: Sequence[Tensor], tags: Tensor) -> Tensor:
        """Every patch is one of its image's tags, and every tag has patches."""
        total = 0 * self.bias.sum() + 0 * self.weight.sum()  # DDP wants a gradient from each rank
        for each, tagged in zip(logits, tags.bool(), strict=True):
            if len(allowed := each.log_softmax(dim=0)[tagged]):
                best = allowed.topk(min(self.owned, allowed.shape[1]), dim=1).values
                total = total - allowed.logsumexp(dim=0).mean() - self.ownership * best.mean()
        return global_mean(total, len(tags))
