"""DeepLab-v2's atrous spatial pyramid."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.maps import resize
from ..base import Samples
from ..losses.classification import pixel_loss


@MODELS.register_module()
class DeepLabV2Head(BaseDecodeHead):
    """The sum of parallel dilated 3x3 convolutions, with nothing before or after them.

    Args:
        loss_upsampling: The loss is taken on a grid this many times finer than the logits'.
        balance: How far the loss evens out the classes: 0 not at all, 1 fully.
        init_std: Of the initial weights.
    """

    def __init__(
        self,
        in_channels: int,
        num_classes: int,
        dilations: Sequence[int] = (6, 12, 18, 24),
        loss_upsampling: int = 1,
        balance: float = 0,
        init_std: float = 0.01,
    ) -> None:
        # Without out_channels the base class warns against a softmax over two classes.
        super().__init__(
            in_channels,
            in_channels,
            num_classes=num_classes,
            out_channels=num_classes,
            dropout_ratio=0,
            loss_decode=[],
            init_cfg=dict(type="Normal", layer="Conv2d", std=init_std),
        )
        del self.conv_seg
        self.dilations, self.loss_upsampling = tuple(dilations), loss_upsampling
        self.balance = balance
        self.branches: Any = nn.ModuleList(
            nn.Conv2d(in_channels, num_classes, 3, padding=rate, dilation=rate)
            for rate in dilations
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        # One wide 1x1 convolution for all taps, then shifts: the same sums as the dilated
        # convolutions, which have too few outputs to keep a CPU's vector units busy.
        x = self._transform_inputs(inputs)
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

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: Samples) -> dict[str, Tensor]:
        masks = self._stack_batch_gt(batch_data_samples)[:, 0]
        height, width = (side * self.loss_upsampling for side in seg_logits.shape[-2:])
        return dict(loss_ce=pixel_loss(resize(seg_logits, (height, width)), masks, self.balance))
