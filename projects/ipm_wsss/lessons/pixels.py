"""A table of pixels from many images."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..ops.colours import COLOUR_CHANNELS

RULED_OUT = -1e4  # as a logit. Unlike infinity, it gives 0 when it is multiplied by 0


class PixelTable(NamedTuple):
    """Each part has a row for every pixel."""

    inputs: Tensor  # the features, then the colours
    labels: Tensor
    areas: Tensor  # the share of its image that the pixel stands for
    allowed: Tensor  # [P, classes]: what its image's tags and marks leave possible
    images: Tensor  # their numbers
    lessons: Tensor  # the kinds of correction that those have

    @classmethod
    def joined(cls, tables: Sequence["PixelTable"]) -> "PixelTable":
        return cls(*map(torch.cat, zip(*tables, strict=True)))

    def rows(self, which: Tensor) -> "PixelTable":
        return PixelTable(*(part[which] for part in self))

    def to(self, device: torch.device) -> "PixelTable":
        return PixelTable(*(part.to(device) for part in self))

    @property
    def features(self) -> Tensor:
        return self.inputs[:, :-COLOUR_CHANNELS]

    @property
    def one_hot(self) -> Tensor:
        return F.one_hot(self.labels, self.allowed.shape[1]).float()

    def within_tags(self, logits: Tensor) -> Tensor:
        """Log-probabilities [P, classes] among the allowed ones."""
        return logits.masked_fill(~self.allowed, RULED_OUT).log_softmax(dim=1)
