"""Confident labels, on which IRNet's edge network and AffinityNet train."""

from dataclasses import replace

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.crf import CrfSettings, dense_crf
from ..ops.maps import label_scores, label_values, resize, resize_labels, with_background
from ..ranges import Positive, Share
from ..structures import IGNORE, Cam, Size
from .chain import SeedLabeller


class _TwoCrfLabeller(SeedLabeller):
    """A class where even a strict reading keeps it, background where even a lenient one finds none.

    The remaining pixels are 255. Subclasses give `readings`, and a CRF cleans each.
    """

    def __init__(self, crf: CrfSettings) -> None:
        super().__init__()
        self.crf = crf

    def label(self, image: Tensor, cam: Cam) -> Tensor:
        probs = self.readings(cam, (image.shape[0], image.shape[1]))
        strict, lenient = label_values(cam)[dense_crf(image, probs, **self.crf).max(dim=1).indices]
        labels = torch.where((strict == 0) & (lenient != 0), IGNORE, strict)
        return resize_labels(labels[None], cam.image_size)[0].byte()


@MODELS.register_module()
class ConfidentLabeller(_TwoCrfLabeller):
    """IRNet's readings: the seeds at two thresholds, each trusted with probability `trust`."""

    def __init__(
        self, foreground: Share, background: Share, crf: CrfSettings, trust: Share = 0.7
    ) -> None:
        super().__init__(crf)
        self.thresholds, self.trust = (foreground, background), trust

    def readings(self, cam: Cam, size: Size) -> Tensor:
        cams = [replace(cam, background=cam.scores.new_tensor(t)) for t in self.thresholds]
        hard = torch.stack([label_scores(each, size).max(dim=0).indices for each in cams])
        chosen = F.one_hot(hard, len(cam.class_ids) + 1).permute(0, 3, 1, 2).bool()
        return torch.where(chosen, self.trust, (1 - self.trust) / len(cam.class_ids))


@MODELS.register_module()
class AffinityLabeller(_TwoCrfLabeller):
    """AffinityNet's readings: the seeds against a background of (1 - best) to two `powers`."""

    def __init__(self, crf: CrfSettings, powers: tuple[Positive, Positive] = (4, 24)) -> None:
        super().__init__(crf)
        self.powers = powers

    def readings(self, cam: Cam, size: Size) -> Tensor:
        scores = resize(cam.scores, size)
        return torch.stack([with_background(scores, power) for power in self.powers])
