"""DeepLab-v2 as an MMSegmentation segmentor."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import resize
from ..ranges import Positive
from .base import Samples
from .precision import Precision, autocast
from .segmentor import CrfSegmentor, SegmentorSettings


@MODELS.register_module()
class DeepLabV2(CrfSegmentor):
    """One network on the image and on smaller copies, fused by the maximum of their logits.

    Args:
        extra_scales: Sizes of the copies. Each has its own loss, and so has the maximum.
    """

    def __init__(
        self,
        backbone: dict,
        decode_head: dict,
        extra_scales: Sequence[Positive] = (0.5, 0.75),
        data_preprocessor: dict | None = None,
        train_cfg: dict | None = None,
        test_cfg: SegmentorSettings | None = None,
        pretrained: None = None,  # MMSegmentation's init_model passes it
        precision: Precision = "auto",
    ) -> None:
        super().__init__(
            test_cfg,
            backbone=backbone,
            decode_head=decode_head,
            train_cfg=train_cfg,
            data_preprocessor=data_preprocessor,
            pretrained=pretrained,
        )
        self.extra_scales, self.precision = extra_scales, precision

    def scale_logits(self, inputs: Tensor) -> dict[str, Tensor]:
        """Logits of each scale on its own grid and, last, their maximum if there are several."""
        views = {"1": inputs}
        for scale in self.extra_scales:
            if min(inputs.shape[-2:]) * scale >= 1:
                views[f"{scale:g}"] = F.interpolate(inputs, scale_factor=scale, mode="bilinear")
        with autocast(self.precision, inputs.device):
            logits = {name: self.decode_head(self.extract_feat(x)) for name, x in views.items()}
        if len(logits) > 1:
            grid = logits["1"].shape[-2:]
            logits["max"] = torch.stack([resize(x, grid) for x in logits.values()]).amax(dim=0)
        return logits

    def view_logits(self, inputs: Tensor) -> Tensor:
        return list(self.scale_logits(inputs).values())[-1]

    def loss(self, inputs: Tensor, data_samples: Samples) -> dict[str, Tensor]:
        return {
            f"{name}_{scale}": value
            for scale, logits in self.scale_logits(inputs).items()
            for name, value in self.decode_head.loss_by_feat(logits, data_samples).items()
        }
