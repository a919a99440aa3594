"""The mean and spread that IPM's noise takes from the features."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from mmengine.dist import all_reduce
from torch import Tensor, nn

_LEAST_VARIANCE = 1e-8


class Spread(NamedTuple):
    """[1, C, 1, 1] each."""

    mean: Tensor
    deviation: Tensor

    def standardise(self, features: Tensor, gain: float = 1) -> Tensor:
        return (features - self.mean).mul_(gain / self.deviation)


class ChannelStatistics(nn.Module):
    """Each channel's mean and standard deviation over all that any rank has trained on so far.

    One image's own mean would not do: it is the pooled feature, so it gives the tags away.
    The branches then classify from pure noise, and their maps come out flat.
    """

    moments: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        # Sums of 1, x and x squared.
        self.register_buffer("moments", torch.zeros(3, channels, dtype=torch.float64))

    @torch.no_grad()
    def forward(self, levels: Sequence[Tensor]) -> list[Spread]:
        """Of each level [B, C, h, w]. Their channels add up to `channels`."""
        if self.training:
            batch = torch.cat([_moments(level) for level in levels], dim=1)
            all_reduce(batch)
            self.moments += batch
        mean, square = self.moments[1:] / self.moments[0].clamp_min(1)
        both = torch.stack([mean, (square - mean.square()).clamp_min(_LEAST_VARIANCE).sqrt()])
        parts = both.to(levels[0].dtype).split([level.shape[1] for level in levels], dim=1)
        return [Spread(*part[:, None, :, None, None]) for part in parts]


def _moments(features: Tensor) -> Tensor:
    """Image by image, so that the float32 copy stays in a CPU's cache."""
    parts = (part.float() for part in features.split(1 if features.is_cpu else len(features)))
    sums = torch.stack([torch.stack([x.sum((0, 2, 3)), x.square().sum((0, 2, 3))]) for x in parts])
    return F.pad(sums.sum(dim=0), (0, 0, 1, 0), value=features[:, 0].numel())
