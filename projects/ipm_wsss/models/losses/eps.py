"""The saliency loss of EPS."""

import torch.nn.functional as F
from torch import Tensor

from .reduction import mean_of

_EPS = 1e-4


def saliency_loss(
    logits: Tensor, saliency: Tensor, tags: Tensor, overlap: float = 0.4, blend: float = 0.5
) -> Tensor:
    """The squared error of the saliency that `logits` [B, 1 + C, h, w] imply.

    Args:
        saliency: [B, 1, H, W], from 0 to 1.
        overlap: A tagged class counts as foreground if more than this share of it is salient.
        blend: The weight of the foreground's estimate; the rest is 1 less the background's.
    """
    target = F.interpolate(saliency, logits.shape[-2:], mode="nearest")
    background, classes = logits.softmax(dim=1).tensor_split([1], dim=1)
    won = classes.detach().round()
    salient = (won * target.round()).sum(dim=(2, 3)) / (won + _EPS).sum(dim=(2, 3)) > overlap
    front, back = (
        (classes * (tags * chosen)[..., None, None]).sum(dim=1, keepdim=True)
        for chosen in (salient, ~salient)
    )
    return mean_of((blend * front + (1 - blend) * (1 - background - back) - target).square())
