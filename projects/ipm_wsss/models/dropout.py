"""Dropout that follows from each sample's own seed, on any rank and after any restart."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class ChannelDropout(nn.Module):
    """Drops whole channels of [B, C, h, w], as `nn.Dropout2d` does."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.generators: Sequence[torch.Generator] = ()

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return x
        generators = self.generators or [torch.default_generator] * len(x)
        draws = torch.stack([torch.rand(x.shape[1], 1, 1, generator=each) for each in generators])
        return x * ((draws >= self.rate) / (1 - self.rate)).to(x)


def seed_dropout(model: nn.Module, seeds: Sequence[int]) -> None:
    """Before a step, with one seed for each image of the batch."""
    generators = [torch.Generator().manual_seed(seed) for seed in seeds]
    for module in model.modules():
        if isinstance(module, ChannelDropout):
            module.generators = generators
