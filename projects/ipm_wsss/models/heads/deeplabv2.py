"""DeepLab-v2's atrous spatial pyramid."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ranges import Count, NonNegative, Share
from ..precision import is_traced
from .pixel import PixelHead


@MODELS.register_module()
class DeepLabV2Head(PixelHead):
    """The sum of parallel dilated 3x3 convolutions, with nothing before or after them.

    `init_std` is that of the initial weights.
    """

    def __init__(
        self,
        in_channels: int,
        num_classes: int,
        dilations: Sequence[Count] = (6, 12, 18, 24),
        loss_upsampling: Count = 1,
        balance: Share = 0,
        init_std: NonNegative = 0.01,
    ) -> None:
        init_cfg = dict(type="Normal", layer="Conv2d", std=init_std)
        super().__init__(in_channels, num_classes, loss_upsampling, balance, init_cfg)
        self.dilations = tuple(dilations)
        self.branches: Any = nn.ModuleList(
            nn.Conv2d(in_channels, num_classes, 3, padding=rate, dilation=rate)
            for rate in dilations
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        x = self._transform_inputs(inputs)
        if is_traced():  # an exporter is slow to follow the shifts below on a grid of any size
            return torch.stack([branch(x) for branch in self.branches]).sum(dim=0)
        # One wide 1x1 convolution for all taps, then shifts: the same sums as the dilated
        # convolutions, which have too few outputs to keep a CPU's vector units busy.
        kernels = torch.stack([branch.weight for branch in self.branches])
        taps = F.conv2d(x, kernels.permute(0, 3, 4, 1, 2).reshape(-1, x.shape[1], 1, 1)).float()
        logits = torch.stack([branch.bias for branch in self.branches]).sum(dim=0)[:, None, None]
        shifts = [
            (dy * r, dx * r) for r in self.dilations for dy in (-1, 0, 1) for dx in (-1, 0, 1)
        ]
        height, width = x.shape[-2:]
        for tap, (dy, dx) in zip(taps.split(self.num_classes, dim=1), shifts, strict=True):
            top, left = max(dy, 0), max(dx, 0)
            padded = F.pad(tap, (left - dx, left, top - dy, top))
            logits = logits + padded[..., top : top + height, left : left + width]
        return logits
