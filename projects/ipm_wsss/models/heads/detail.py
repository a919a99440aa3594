"""A light decoder that takes what a thing is from the patches, and its edge from the pixels."""

from collections.abc import Sequence
from typing import cast

import torch
import torch.nn.functional as F
from mmengine.dist import all_reduce
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.colours import COLOUR_CHANNELS
from ...ranges import Count, Share
from ...structures import IGNORE
from ..base import Samples
from ..losses.reduction import global_mean
from ..precision import is_traced
from .pixel import PixelHead

_LEAST_SHARE = 1e-6
_BAND = 16  # rows


@MODELS.register_module()
class DetailHead(PixelHead):
    """Two layers on each pixel's interpolated features and its `colour_features`.

    The first layer is linear, so it runs on the patches' grid and is interpolated afterwards.

    Args:
        balance: In training a pixel weighs its class's share of all pixels to the power of minus
            this, so that a rare class is learnt at all.
        final_balance: The power that is left of that in predictions. More finds more, and fatter.
    """

    areas: Tensor

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        channels: Count = 64,
        balance: Share = 0.5,
        final_balance: Share = 0.1,
    ) -> None:
        super().__init__(sum(in_channels), num_classes, loss_upsampling=1, balance=balance)
        self.gain, self.final_balance = in_channels[-1] ** 0.5, final_balance
        self.patches = nn.Conv2d(sum(in_channels), channels, 1)
        self.colours = nn.Conv2d(COLOUR_CHANNELS, channels, 1, bias=False)
        self.classes = nn.Conv2d(channels, num_classes, 1)
        self.register_buffer("areas", torch.zeros(num_classes))

    def forward(self, inputs: Sequence[Tensor], values: Tensor | None = None) -> Tensor:
        """The levels, and last the colours -> logits on their grid, for `values` or all classes."""
        *levels, colours = (each.contiguous(memory_format=torch.channels_last) for each in inputs)
        features = levels[0] if len(levels) == 1 else torch.cat(levels, dim=1)
        coarse = F.conv2d(features, self.patches.weight * self.gain, self.patches.bias)
        weight, bias = self.classes.weight, cast(Tensor, self.classes.bias)
        if not self.training:
            bias = bias + (self.balance - self.final_balance) * self.shares().log()
        rows = slice(None) if values is None else values
        weight, bias = weight[rows], bias[rows]
        if colours.is_cpu and not (torch.is_grad_enabled() or self.training or is_traced()):
            pairs = zip(coarse, colours, strict=True)
            return torch.stack([self._by_bands(*pair, weight, bias) for pair in pairs])
        if not self.training or coarse.shape[-2:] != colours.shape[-2:]:
            coarse = F.interpolate(coarse, colours.shape[-2:], mode="bilinear")
        return F.conv2d(self.colours(colours).add_(coarse).relu_(), weight, bias)

    def _by_bands(self, coarse: Tensor, colours: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """One image, three times as fast: a few rows of the hidden layer fit in a CPU's cache."""
        down, across = (
            F.interpolate(torch.eye(few)[None], many, mode="linear")[0].T.to(coarse.dtype)
            for few, many in zip(coarse.shape[1:], colours.shape[1:], strict=True)
        )
        wide = (across @ coarse.permute(1, 2, 0)).flatten(1)
        first, logits = self.colours.weight.flatten(1).T.to(wide.dtype), []
        for shares, band in zip(down.split(_BAND), colours.split(_BAND, dim=1), strict=True):
            near = shares.any(dim=0)
            hidden = (shares[:, near] @ wide[near]).view(-1, len(coarse))
            hidden.addmm_(band.flatten(1).T.to(wide.dtype), first)
            logits.append(F.linear(hidden.relu_(), weight.flatten(1), bias))
        return torch.cat(logits).T.unflatten(1, colours.shape[1:])

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: Samples) -> dict[str, Tensor]:
        """For what `SamplePixels` drew."""
        labels = self._stack_batch_gt(batch_data_samples)[:, 0]
        areas = torch.stack([sample.pixel_areas for sample in batch_data_samples])
        areas, labels = areas * (labels != IGNORE), labels * (labels != IGNORE)
        added = torch.zeros_like(self.areas).index_add(0, labels.flatten(), areas.flatten())
        all_reduce(added)
        self.areas += added
        weights = areas * self.shares()[labels] ** -self.balance
        errors = F.cross_entropy(seg_logits, labels, reduction="none")
        return dict(loss_ce=global_mean((errors * weights).sum(), weights.sum()))

    def shares(self) -> Tensor:
        """Each class's, of all the pixels that it trained on."""
        return (self.areas / self.areas.sum().clamp_min(_LEAST_SHARE)).clamp_min(_LEAST_SHARE)
