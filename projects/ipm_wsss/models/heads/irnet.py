"""IRNet's edge and displacement branches, on the stem and the stages of a ResNet."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ranges import Count


class _Lateral(nn.Module):
    """1x1 convolution, GroupNorm, upsampling to the grid of another map, ReLU."""

    def __init__(self, in_channels: int, channels: Count, groups: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(in_channels, channels, 1, bias=False)
        self.norm = nn.GroupNorm(groups, channels)

    def forward(self, x: Tensor, joins: Tensor) -> Tensor:
        # Channels-last GroupNorm sums in an order that depends on the number of threads.
        x = self.norm(self.conv(x).contiguous())
        height, width = joins.shape[-2:]
        factor = 1
        while x.shape[-2] * factor < height or x.shape[-1] * factor < width:
            factor *= 2
        if factor > 1:
            x = F.interpolate(x, scale_factor=factor, mode="bilinear")[..., :height, :width]
        return x.relu()


@MODELS.register_module()
class IrnetEdgeHead(nn.Module):
    """Edge logits [B, h, w] on the grid of the first level."""

    def __init__(self, in_channels: Sequence[int], channels: Count = 32) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(_Lateral(level, channels, 4) for level in in_channels)
        self.output = nn.Conv2d(channels * len(in_channels), 1, 1)

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        joined = [lateral(x, levels[0]) for lateral, x in zip(self.laterals, levels, strict=True)]
        return self.output(torch.cat(joined, dim=1))[:, 0]


@MODELS.register_module()
class IrnetDisplacementHead(nn.Module):
    """(dy, dx) towards each object's centre, [B, 2, h, w], from five levels."""

    def __init__(self, in_channels: Sequence[int]) -> None:
        super().__init__()
        shapes = [(64, 8), (128, 16), (256, 16), (256, 16), (256, 16)]
        self.laterals = nn.ModuleList(
            _Lateral(level, *shape) for level, shape in zip(in_channels, shapes, strict=True)
        )
        self.coarse, self.fine = _Lateral(768, 256, 16), _Lateral(448, 256, 16)
        self.output = nn.Conv2d(256, 2, 1, bias=False)

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        grids = [levels[0]] * 2 + [levels[2]] * 3
        joined = [
            lateral(x, grid) for lateral, x, grid in zip(self.laterals, levels, grids, strict=True)
        ]
        coarse = self.coarse(torch.cat(joined[2:], dim=1), levels[0])
        return self.output(self.fine(torch.cat([*joined[:2], coarse], dim=1), levels[0]))
