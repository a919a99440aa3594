"""SEAM: a classifier whose maps are taught not to change with the image's scale."""

from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import resize
from .base import Samples
from .cam_classifier import CamClassifier
from .losses.seam import View, seam_losses
from .precision import autocast
from .seed_model import tag_vectors


@MODELS.register_module()
class SeamClassifier(CamClassifier):
    """Trains a `SeamHead` on each crop and on a copy of `train_cfg.second_scale` times its size."""

    def view(self, images: Tensor) -> View:
        with autocast(self.precision, images.device):
            raw, refined = self.head.raw_and_refined(self.backbone(images), images)
        return View(raw, refined, (images.shape[-2], images.shape[-1]))

    def loss(self, inputs: Tensor, samples: Samples) -> dict[str, Tensor]:
        scale = self.train_cfg["second_scale"]
        height, width = (int(side * scale) for side in inputs.shape[-2:])
        large, small = self.view(inputs), self.view(resize(inputs, (height, width), corners=True))
        return seam_losses(large, small, tag_vectors(samples, large.raw[:, 1:]))
