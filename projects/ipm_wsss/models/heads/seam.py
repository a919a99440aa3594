"""SEAM's classifier and its pixel correlation module (Wang et al.)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.maps import EPS, resize, winners_only
from ...ranges import Rate
from ..dropout import ChannelDropout


@MODELS.register_module()
class SeamHead(nn.Module):
    """Class maps from the last level, spread between pixels that the levels `reads` find alike."""

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        dropout: Rate = 0.5,
        reads: tuple[int, int] = (-3, -2),
    ) -> None:
        super().__init__()
        self.reads = reads
        self.dropout = ChannelDropout(dropout)
        self.classifier = nn.Conv2d(in_channels[-1], num_classes, 1, bias=False)
        self.fine = nn.Conv2d(in_channels[reads[0]], 64, 1, bias=False)
        self.coarse = nn.Conv2d(in_channels[reads[1]], 128, 1, bias=False)
        self.embedding = nn.Conv2d(3 + 64 + 128, 192, 1, bias=False)
        nn.init.xavier_uniform_(self.classifier.weight)
        nn.init.kaiming_normal_(self.fine.weight)
        nn.init.kaiming_normal_(self.coarse.weight)
        nn.init.xavier_uniform_(self.embedding.weight, gain=4)

    def forward(self, levels: Sequence[Tensor], images: Tensor) -> Tensor:
        return self.raw_and_refined(levels, images)[1][:, 1:]

    def raw_and_refined(self, levels: Sequence[Tensor], images: Tensor) -> tuple[Tensor, Tensor]:
        """Two of [B, 1 + C, h, w], the background first, on the grid of the finest level read."""
        fine, coarse = (levels[index].detach() for index in self.reads)
        grid = (fine.shape[-2], fine.shape[-1])
        raw = resize(self.classifier(self.dropout(levels[-1])).float(), grid, corners=True)
        positive = raw.detach().relu()
        shares = (positive - EPS).relu() / (positive.amax(dim=(2, 3), keepdim=True) + EPS)

        parts = (images, self.fine(fine), self.coarse(coarse))
        colours, *features = (resize(part.float(), grid, corners=True) for part in parts)
        embedded = self.embedding(torch.cat([colours, *map(F.relu, features)], dim=1)).flatten(2)
        embedded = embedded / (embedded.norm(dim=1, keepdim=True) + EPS)
        likeness = (embedded.mT @ embedded).relu_()
        spread = winners_only(shares[:, 1:]).flatten(2) @ likeness
        return raw, (spread / (likeness.sum(dim=1, keepdim=True) + EPS)).float().view(raw.shape)
