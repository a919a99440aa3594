"""A multi-label classifier whose class maps are the classical CAM."""

from collections.abc import Sequence
from typing import TypedDict

from mmseg.registry import MODELS
from torch import Tensor

from ..ranges import Count, NonNegative, Positive, Share
from .base import Samples, build_on
from .precision import Precision, autocast
from .seed_model import SeedModel, SeedSettings, tag_vectors


class ClassifierTraining(TypedDict, total=False):
    second_scale: Positive  # SEAM's: the size of each crop's copy
    overlap: Share  # EPS's tau and lambda; see `saliency_loss`
    blend: Share
    saliency_weight: NonNegative
    loss_upsampling: Count  # that loss is taken on a grid this many times finer than the head's


@MODELS.register_module()
class CamClassifier(SeedModel):
    """The head turns the backbone's levels and the images into class maps [B, C, h, w]."""

    def __init__(
        self,
        backbone: dict,
        head: dict,
        data_preprocessor: dict | None = None,
        train_cfg: ClassifierTraining | None = None,
        test_cfg: SeedSettings | None = None,
        precision: Precision = "auto",
    ) -> None:
        super().__init__(data_preprocessor, test_cfg)
        self.backbone = MODELS.build(backbone)
        self.head = build_on(self.backbone, head)
        self.train_cfg, self.precision = train_cfg or {}, precision

    def tensors(self, inputs: Tensor) -> Tensor:
        with autocast(self.precision, inputs.device):
            return self.head(self._levels(inputs), inputs).float()[None]

    def _levels(self, inputs: Tensor) -> Sequence[Tensor]:
        if getattr(self.head, "reads_last_only", False) and hasattr(self.backbone, "last_level"):
            return (self.backbone.last_level(inputs),)
        return self.backbone(inputs)

    def loss(self, inputs: Tensor, samples: Samples) -> dict[str, Tensor]:
        maps = self.tensors(inputs)[0]
        return self.head.loss(maps, tag_vectors(samples, maps))
