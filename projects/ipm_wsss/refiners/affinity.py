"""Spreads scores between patches that look alike to the frozen backbone."""

from dataclasses import replace

import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ..ops.maps import average_over_like, normalise, resize
from ..ranges import Positive
from ..structures import Cam


@MODELS.register_module()
class FeatureAffinityRefiner(nn.Module):
    """Averages the scores by a softmax of the features' cosines over `temperature`."""

    def __init__(self, temperature: Positive = 0.1) -> None:
        super().__init__()
        self.temperature = temperature

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        assert cam.features is not None, "give LoadSeeds the folder of the `features`"
        grid = (cam.features.shape[1], cam.features.shape[2])
        units = F.normalize(cam.features, dim=0)  # there may be several levels
        scores = average_over_like(resize(cam.scores, grid), units, self.temperature)
        background = resize(cam.background, grid) if cam.background.ndim else cam.background
        peaks = cam.scores.amax(dim=(1, 2), keepdim=True)  # under 1 in a tile without the object
        return replace(cam, scores=normalise(scores) * peaks, background=background)
