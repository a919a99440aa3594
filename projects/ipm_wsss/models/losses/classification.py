"""Cross-entropies: of maps against an image's tags, and of logits against a mask."""

import torch.nn.functional as F
from mmengine.dist import all_reduce
from torch import Tensor

from ...ops.maps import resize_labels
from ...structures import IGNORE
from .reduction import global_mean, mean_of, mean_where

_TUNED_CLASSES = 20


def tag_loss(maps: Tensor, tags: Tensor) -> Tensor:
    """Binary cross-entropy of the spatial means of `maps` [..., B, C, h, w] and `tags` [B, C]."""
    logits = maps.mean(dim=(-2, -1))
    return mean_of(
        F.binary_cross_entropy_with_logits(logits, tags.expand_as(logits), reduction="none")
    )


def classifier_loss(maps: Tensor, tags: Tensor) -> Tensor:
    """`tag_loss` for the published SGD rates, which suit a mean over 20 classes.

    A mean over fewer makes each class's step that much larger, and training diverges.
    """
    return tag_loss(maps, tags) * min(1, tags.shape[1] / _TUNED_CLASSES)


def confident_pixel_loss(logits: Tensor, cams: Tensor, low: float, high: float) -> Tensor:
    """Cross-entropy of `logits` [..., B, 1 + C, h, w] where `cams` [B, C, h, w] are sure.

    Pixels under `low` are background, and weigh as much in all as those over `high`.
    """
    best, index = cams.max(dim=1, keepdim=True)
    labels = ((index + 1) * (best > high)).expand_as(logits[..., :1, :, :])
    errors = -logits.log_softmax(dim=-3).gather(-3, labels)
    sure = (best > high).expand_as(errors), (best < low).expand_as(errors)
    return (mean_where(errors, sure[0]) + mean_where(errors, sure[1])) / 2


def pixel_loss(logits: Tensor, masks: Tensor, balance: float = 0) -> Tensor:
    """Cross-entropy of `logits` [B, C, h, w], with `masks` [B, H, W] shrunk to their grid.

    A pixel weighs its class's area in the global batch to the power of -`balance`.
    """
    labels = resize_labels(masks, (logits.shape[-2], logits.shape[-1]))
    own = labels.flatten().bincount(minlength=IGNORE + 1)[: logits.shape[1]]
    areas = own.clone()
    all_reduce(areas)
    weights = (areas.clamp_min(1) / areas.max().clamp_min(1)) ** -balance
    total = F.cross_entropy(logits, labels, weights, ignore_index=IGNORE, reduction="sum")
    return global_mean(total, (own * weights).sum())
