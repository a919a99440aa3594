"""IRNet: class boundaries, learnt from confident labels on a frozen ImageNet backbone."""

from typing import Annotated

import torch
import torch.nn.functional as F
from annotated_types import Ge
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.affinity import path_affinity
from ..ops.maps import resize_labels, strided
from .base import Samples, StageModel, build_on
from .losses.irnet import affinity_losses, displacement_losses, label_pairs
from .precision import Precision, autocast

EDGE_STRIDE = 4


@MODELS.register_module()
class EdgeNetwork(StageModel):
    """The displacement head shares no trained weight with the edges, and may be None."""

    def __init__(
        self,
        backbone: dict,
        edge_head: dict,
        displacement_head: dict | None = None,
        radius: Annotated[int, Ge(2)] = 10,
        data_preprocessor: dict | None = None,
        precision: Precision = "auto",
    ) -> None:
        super().__init__(data_preprocessor)
        self.backbone = MODELS.build(backbone).requires_grad_(False)
        self.edge_head = build_on(self.backbone, edge_head)
        self.displacement_head = displacement_head and build_on(self.backbone, displacement_head)
        self.radius, self.precision = radius, precision

    def tensors(self, inputs: Tensor) -> Tensor:
        with autocast(self.precision, inputs.device):
            return self.edge_head(self.backbone(inputs)).float()

    def loss(self, inputs: Tensor, samples: Samples) -> dict[str, Tensor]:
        with autocast(self.precision, inputs.device):
            levels = self.backbone(inputs)
            logits = self.edge_head(levels)
            field = self.displacement_head(levels) if self.displacement_head else None
        masks = torch.cat([sample.gt_sem_seg.data for sample in samples])
        pairs = label_pairs(resize_labels(masks, logits.shape[-2:]), self.radius)
        losses = affinity_losses(path_affinity(logits.float().sigmoid(), self.radius), pairs)
        if field is not None:
            losses |= displacement_losses(field.float(), pairs, self.radius)
        return losses

    def edges(self, image: Tensor, flip: bool = True, pad_to: int = 512) -> Tensor:
        """Edges in 0..1, at stride 4, of a normalised image [1, 3, H, W].

        GroupNorm sees the padding, so `pad_to` should be near the training crop's size.
        A larger image is taken whole.
        """
        height, width = image.shape[-2:]
        views = torch.cat([image, image.flip(-1)]) if flip else image
        views = F.pad(views, (0, max(pad_to - width, 0), 0, max(pad_to - height, 0)))
        rows, columns = strided((height, width), EDGE_STRIDE)
        logits = self.tensors(views)[:, :rows, :columns]
        return ((logits[0] + logits[1].flip(-1)) / 2 if flip else logits[0]).sigmoid()
