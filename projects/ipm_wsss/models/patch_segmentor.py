"""A light head on a frozen backbone, as an MMSegmentation segmentor."""

import torch
from mmseg.models import SegDataPreProcessor
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import add_prefix
from torch import Tensor

from .base import Samples, build_on, has_photo
from .precision import Precision, autocast
from .segmentor import CrfSegmentor, SegmentorSettings


@MODELS.register_module()
class PatchSegmentor(CrfSegmentor):
    """Where a sample has stored `features`, they take the place of the backbone's pass."""

    def __init__(
        self,
        backbone: dict,
        decode_head: dict,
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
        self.precision = precision

    def _init_decode_head(self, decode_head: dict) -> None:
        self.decode_head = head = build_on(self.backbone, decode_head)
        self.align_corners = head.align_corners
        self.num_classes, self.out_channels = head.num_classes, head.out_channels

    def extract_feat(self, inputs: Tensor) -> tuple[Tensor, ...]:
        with autocast(self.precision, inputs.device):
            return self.backbone(inputs)

    def view_logits(self, inputs: Tensor) -> Tensor:
        return self.decode_head(self.extract_feat(inputs))

    def loss(self, inputs: Tensor, data_samples: Samples) -> dict[str, Tensor]:
        levels = self.extract_feat(inputs) if has_photo(data_samples[0]) else (inputs,)
        with autocast(self.precision, inputs.device):
            logits = self.decode_head(levels)
        losses = self.decode_head.loss_by_feat(logits.float(), data_samples)
        return add_prefix(losses, "decode")

    def stored_logits(self, image: Tensor, sample: SegDataSample) -> Tensor:
        return self.decode_head((sample.features[None],))[0]

    def _sample_logits(self, image: Tensor, sample: SegDataSample) -> Tensor:
        if "features" in sample and self.test_cfg.mode == "whole" and not self.test_cfg.mirror:
            return self.possible(self.stored_logits(image, sample))
        return super()._sample_logits(image, sample)


@MODELS.register_module()
class PhotoOrFeaturePreProcessor(SegDataPreProcessor):
    """MMSegmentation's for photos. Stored features without a photo are only stacked."""

    def forward(self, data: dict, training: bool = False) -> dict:
        if all(map(has_photo, data.get("data_samples") or ())):
            return super().forward(data, training)
        data = self.cast_data(data)
        by_patch = torch.stack([features.permute(1, 2, 0) for features in data["inputs"]])
        return dict(data, inputs=by_patch.permute(0, 3, 1, 2))  # channels-last, as they are stored
