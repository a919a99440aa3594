"""EPS: a classifier whose maps are taught to add up to a saliency map."""

import torch
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import resize
from ..structures import IGNORE, SALIENT
from .base import Samples
from .cam_classifier import CamClassifier
from .losses.classification import classifier_loss
from .losses.eps import saliency_loss
from .precision import autocast
from .seed_model import tag_vectors


@MODELS.register_module()
class EpsClassifier(CamClassifier):
    """Trains an `EpsHead` on what `LoadSaliency` reads."""

    def loss(self, inputs: Tensor, samples: Samples) -> dict[str, Tensor]:
        with autocast(self.precision, inputs.device):
            logits = self.head.logits(self.backbone(inputs))
        tags = tag_vectors(samples, logits[:, 1:])
        levels = torch.stack([sample.saliency.data for sample in samples])
        saliency = levels * (levels != IGNORE) / SALIENT  # padding is not salient
        height, width = (side * self.train_cfg["loss_upsampling"] for side in logits.shape[-2:])
        finer = resize(logits, (height, width))
        error = saliency_loss(
            finer, saliency, tags, self.train_cfg["overlap"], self.train_cfg["blend"]
        )
        return dict(
            loss_cls=classifier_loss(logits[:, 1:], tags),
            loss_saliency=self.train_cfg["saliency_weight"] * error,
        )
