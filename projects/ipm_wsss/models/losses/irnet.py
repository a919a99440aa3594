"""The losses of IRNet and AffinityNet on pairs of confidently labelled pixels."""

from typing import NamedTuple

from torch import Tensor

from ...ops.affinity import half_disc, pair_ends
from ...structures import IGNORE
from .reduction import mean_where

_EPS = 1e-5


class Pairs(NamedTuple):
    """Boolean [B, P, h', w'] each. A pair that touches an unsure pixel is in none."""

    background: Tensor
    foreground: Tensor
    different: Tensor


def label_pairs(labels: Tensor, radius: int) -> Pairs:
    source, partner = pair_ends(labels.byte(), radius)
    sure = (source != IGNORE) & (partner != IGNORE)
    same = sure & (source == partner)
    return Pairs(same & (source == 0), same & (source > 0), sure & ~same)


def affinity_losses(affinity: Tensor, pairs: Pairs) -> dict[str, Tensor]:
    """`affinity` [B, P, h', w'] should be 1 between pixels of one label, and else 0."""
    apart, together = -(affinity + _EPS).log(), -(1 + _EPS - affinity).log()
    positive = (mean_where(apart, pairs.background) + mean_where(apart, pairs.foreground)) / 2
    return dict(loss_positive=positive / 2, loss_negative=mean_where(together, pairs.different) / 2)


def displacement_losses(field: Tensor, pairs: Pairs, radius: int) -> dict[str, Tensor]:
    """Pixels of one object point at one centre in `field` [B, 2, h, w]; the background at none."""
    source, partner = pair_ends(field, radius)
    change = source - partner
    offsets = field.new_tensor(half_disc(radius)).T[..., None, None]
    return dict(
        loss_displacement_fg=mean_where((change - offsets).abs().mean(dim=1), pairs.foreground) / 2,
        loss_displacement_bg=mean_where(change.abs().mean(dim=1), pairs.background) / 2,
    )
