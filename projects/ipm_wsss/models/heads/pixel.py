"""What our decode heads share: MMSegmentation's interface, with a loss over the global batch."""

from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from torch import Tensor

from ...ops.maps import resize
from ..base import Samples
from ..losses.classification import pixel_loss


class PixelHead(BaseDecodeHead):
    """Subclasses give the layers and `forward`.

    Args:
        loss_upsampling: The loss is taken on a grid this many times finer than the logits'.
        balance: How far the loss evens out the classes: 0 not at all, 1 fully.
    """

    def __init__(
        self,
        in_channels: int,
        num_classes: int,
        loss_upsampling: int,
        balance: float,
        init_cfg: dict | None = None,
    ) -> None:
        # Without out_channels the base class warns against a softmax over two classes.
        super().__init__(
            in_channels,
            in_channels,
            num_classes=num_classes,
            out_channels=num_classes,
            dropout_ratio=0,
            loss_decode=[],
            init_cfg=init_cfg,
        )
        del self.conv_seg
        self.loss_upsampling, self.balance = loss_upsampling, balance

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: Samples) -> dict[str, Tensor]:
        masks = self._stack_batch_gt(batch_data_samples)[:, 0]
        height, width = (side * self.loss_upsampling for side in seg_logits.shape[-2:])
        return dict(loss_ce=pixel_loss(resize(seg_logits, (height, width)), masks, self.balance))
