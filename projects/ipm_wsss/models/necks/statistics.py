"""The mean and spread that IPM's noise takes from the features."""

import torch
from mmengine.dist import all_reduce
from torch import Tensor, nn

_LEAST_VARIANCE = 1e-8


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
    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """[B, C, h, w] -> two of [1, C, 1, 1]."""
        if self.training:
            sums = [power.sum(dim=(0, 2, 3)) for power in (features, features.square())]
            batch = torch.stack([torch.full_like(sums[0], features[:, 0].numel()), *sums])
            all_reduce(batch)
            self.moments += batch
        mean, square = self.moments[1:, None, :, None, None] / self.moments[0, 0].clamp_min(1)
        return mean.float(), (square - mean.square()).clamp_min(_LEAST_VARIANCE).sqrt().float()
