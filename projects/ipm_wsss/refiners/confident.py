"""IRNet's confident labels, on which the edge network trains."""

from dataclasses import replace

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.crf import dense_crf
from ..ops.maps import label_scores, label_values, resize_labels
from ..structures import IGNORE, Cam
from .chain import SeedLabeller


@MODELS.register_module()
class ConfidentLabeller(SeedLabeller):
    """A class where even a high threshold keeps it, background where even a low one finds none.

    Each thresholded map is cleaned by a CRF that trusts its labels with probability `trust`.
    The remaining pixels are 255.
    """

    def __init__(self, foreground: float, background: float, crf: dict, trust: float = 0.7) -> None:
        super().__init__()
        self.thresholds, self.crf, self.trust = (foreground, background), crf, trust

    def label(self, image: Tensor, cam: Cam) -> Tensor:
        size, classes = (image.shape[0], image.shape[1]), len(cam.class_ids)
        cams = [replace(cam, background=cam.scores.new_tensor(t)) for t in self.thresholds]
        hard = torch.stack([label_scores(each, size).max(dim=0).indices for each in cams])
        chosen = F.one_hot(hard, classes + 1).permute(0, 3, 1, 2).bool()
        probs = torch.where(chosen, self.trust, (1 - self.trust) / classes)
        strict, lenient = label_values(cam)[dense_crf(image, probs, **self.crf).max(dim=1).indices]
        labels = torch.where((strict == 0) & (lenient != 0), IGNORE, strict)
        return resize_labels(labels[None], cam.image_size)[0].byte()
