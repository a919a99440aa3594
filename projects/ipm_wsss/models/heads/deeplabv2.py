"""DeepLab-v2's atrous spatial pyramid."""

from collections.abc import Sequence

import torch
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from torch import Tensor, nn

from ..base import Samples
from ..losses.classification import pixel_loss


@MODELS.register_module()
class DeepLabV2Head(BaseDecodeHead):
    """The sum of parallel dilated 3x3 convolutions, with nothing before or after them."""

    def __init__(
        self, in_channels: int, num_classes: int, dilations: Sequence[int] = (6, 12, 18, 24)
    ) -> None:
        # The base class warns against two classes, but a softmax over two is what is wanted.
        super().__init__(
            in_channels,
            in_channels,
            num_classes=num_classes,
            out_channels=num_classes,
            dropout_ratio=0,
            init_cfg=dict(type="Normal", layer="Conv2d", std=0.01),
        )
        del self.conv_seg, self.loss_decode
        self.branches = nn.ModuleList(
            nn.Conv2d(in_channels, num_classes, 3, padding=rate, dilation=rate)
            for rate in dilations
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        x = self._transform_inputs(inputs)
        return torch.stack([branch(x) for branch in self.branches]).float().sum(dim=0)

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: Samples) -> dict[str, Tensor]:
        masks = self._stack_batch_gt(batch_data_samples)[:, 0]
        return dict(loss_ce=pixel_loss(seg_logits, masks))
