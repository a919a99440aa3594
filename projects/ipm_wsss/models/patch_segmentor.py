"""A light head on a frozen backbone, as an MMSegmentation segmentor."""

import torch
from mmseg.models import SegDataPreProcessor
from mmseg.registry import MODELS
from torch import Tensor

from .base import build_on
from .precision import autocast
from .segmentor import CrfSegmentor


@MODELS.register_module()
class PatchSegmentor(CrfSegmentor):
    """Predicts from images, and trains on either images or the backbone's stored features."""

    def __init__(
        self,
        backbone: dict,
        decode_head: dict,
        data_preprocessor: dict | None = None,
        train_cfg: dict | None = None,
        test_cfg: dict | None = None,
        pretrained: None = None,  # MMSegmentation's init_model passes it
        precision: str = "auto",
    ) -> None:
        super().__init__(
            test_cfg,
            backbone=backbone,
            decode_head=decode_head,
            train_cfg=train_cfg,
            data_preprocessor=data_preprocessor,
            pretrained=pretrained,
        )
        self.precision = precision

    def _init_decode_head(self, decode_head: dict) -> None:
        self.decode_head = head = build_on(self.backbone, decode_head)
        self.align_corners = head.align_corners
        self.num_classes, self.out_channels = head.num_classes, head.out_channels

    def extract_feat(self, inputs: Tensor) -> tuple[Tensor, ...]:
        if inputs.shape[1] == self.decode_head.in_channels:
            return (inputs,)
        with autocast(self.precision, inputs.device):
            return self.backbone(inputs)

    def view_logits(self, inputs: Tensor) -> Tensor:
        return self.decode_head(self.extract_feat(inputs))


@MODELS.register_module()
class PhotoOrFeaturePreProcessor(SegDataPreProcessor):
    """MMSegmentation's for images. Stored features, with their many channels, are only stacked."""

    def forward(self, data: dict, training: bool = False) -> dict:
        if len(data["inputs"][0]) <= 3:
            return super().forward(data, training)
        data = self.cast_data(data)
        return dict(data, inputs=torch.stack(data["inputs"]))
