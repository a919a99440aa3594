"""AffinityNet's features, from a backbone's last three levels."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.maps import resize

_LATERAL_CHANNELS = (64, 128, 256)


@MODELS.register_module()
class AffinityHead(nn.Module):
    """[B, 448, h, w] on the grid of the first of those levels."""

    def __init__(self, in_channels: Sequence[int]) -> None:
        super().__init__()
        self.laterals = nn.ModuleList()
        for level, channels in zip(in_channels[-3:], _LATERAL_CHANNELS, strict=True):
            lateral = nn.Conv2d(level, channels, 1, bias=False)
            nn.init.kaiming_normal_(lateral.weight)
            self.laterals.append(lateral)
        self.embedding = nn.Conv2d(sum(_LATERAL_CHANNELS), sum(_LATERAL_CHANNELS), 1, bias=False)
        nn.init.xavier_uniform_(self.embedding.weight, gain=4)

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        grid = (levels[-3].shape[-2], levels[-3].shape[-1])
        parts = [F.elu(lateral(x)) for lateral, x in zip(self.laterals, levels[-3:], strict=True)]
        return F.elu(self.embedding(torch.cat([resize(part, grid) for part in parts], dim=1)))
