"""AffinityNet (Ahn and Kwak): features whose distances tell whether two pixels share a class."""

from typing import Annotated

import torch
import torch.nn.functional as F
from annotated_types import Ge
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.affinity import feature_affinity, pair_ends
from ..ops.maps import resize_labels
from .base import Samples, StageModel, build_on
from .losses.irnet import affinity_losses, label_pairs
from .precision import Precision, autocast

AFFINITY_STRIDE = 8


@MODELS.register_module()
class AffinityNetwork(StageModel):
    def __init__(
        self,
        backbone: dict,
        head: dict,
        radius: Annotated[int, Ge(2)] = 5,
        data_preprocessor: dict | None = None,
        precision: Precision = "auto",
    ) -> None:
        super().__init__(data_preprocessor)
        self.backbone, self.radius, self.precision = MODELS.build(backbone), radius, precision
        self.head = build_on(self.backbone, head)

    def tensors(self, inputs: Tensor) -> Tensor:
        with autocast(self.precision, inputs.device):
            return self.head(self.backbone(inputs)).float()

    def loss(self, inputs: Tensor, samples: Samples) -> dict[str, Tensor]:
        features = self.tensors(inputs)
        masks = torch.cat([sample.gt_sem_seg.data for sample in samples])
        labels = resize_labels(masks, (features.shape[-2], features.shape[-1]))
        affinity = feature_affinity(features, self.radius)
        return affinity_losses(affinity, label_pairs(labels, self.radius))

    def links(self, image: Tensor) -> Tensor:
        """The affinities [P, h, w] of `ops.walk.walk_along`, for an image [1, 3, H, W]."""
        features, margin = self.tensors(image), self.radius - 1
        border = (margin, margin, 0, margin)
        inside = pair_ends(F.pad(torch.ones_like(features[0, 0]), border), self.radius)[1]
        return feature_affinity(F.pad(features, border), self.radius)[0] * inside
