"""Spreads scores between patches that look alike to the frozen backbone."""

from dataclasses import replace

from mmseg.registry import MODELS
from torch import Tensor, nn

from ..ops.maps import normalise, resize
from ..structures import Cam


@MODELS.register_module()
class FeatureAffinityRefiner(nn.Module):
    """Each step averages the scores by a softmax of the features' cosines over `temperature`."""

    def __init__(self, temperature: float = 0.1, steps: int = 1) -> None:
        super().__init__()
        self.temperature, self.steps = temperature, steps

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        assert cam.features is not None, "give LoadSeeds the folder of the `features`"
        grid, patches = (cam.features.shape[1], cam.features.shape[2]), cam.features.flatten(1)
        transition = (patches.T @ patches / self.temperature).softmax(dim=1)
        scores = resize(cam.scores, grid).flatten(1)
        for _ in range(self.steps):
            scores = scores @ transition.T
        background = resize(cam.background, grid) if cam.background.ndim else cam.background
        return replace(cam, scores=normalise(scores.unflatten(1, grid)), background=background)
