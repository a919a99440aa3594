"""Random walks: IRNet's between learnt edges, and AffinityNet's along learnt affinities."""

from typing import Annotated

import torch
import torch.nn.functional as F
from annotated_types import Ge
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ..models.affinity_network import AFFINITY_STRIDE
from ..models.edge_network import EDGE_STRIDE
from ..ops.maps import resize, with_background
from ..ops.walk import random_walk, walk_along
from ..ranges import Positive, Share, Whole
from ..store.weights import load_weights
from ..structures import Cam


class _LearntWalk(BaseModule):
    def __init__(self, network: dict, weights: str | None, beta: Positive, steps: Whole) -> None:
        super().__init__()
        self.network, self.weights = MODELS.build(network), weights
        self.beta, self.steps = beta, steps

    def init_weights(self) -> None:
        assert self.weights, "give the weights of the walk's network"
        load_weights(self.network, self.weights)

    def normalised(self, image: Tensor) -> Tensor:
        bgr = image.flip(-1).permute(2, 0, 1)
        return self.network.data_preprocessor(dict(inputs=[bgr]))["inputs"]


@MODELS.register_module()
class RandomWalkRefiner(_LearntWalk):
    """Spreads the seeds on the edge network's grid.

    Args:
        network, weights: The config of an `EdgeNetwork`, and its trained checkpoint.
        flip, pad_to: See `EdgeNetwork.edges`.
        radius, beta, steps: See `ops.random_walk`.
        threshold: The background's score, where the highest class score in the image is 1.
    """

    def __init__(
        self,
        network: dict,
        weights: str | None,
        flip: bool = True,
        pad_to: Whole = 512,
        radius: Annotated[int, Ge(2)] = 5,
        beta: Positive = 10,
        steps: Whole = 256,
        threshold: Share = 0.25,
    ) -> None:
        super().__init__(network, weights, beta, steps)
        self.flip, self.pad_to, self.radius, self.threshold = flip, pad_to, radius, threshold

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        edge = self.network.edges(self.normalised(image), self.flip, self.pad_to)
        seeds = resize(cam.scores, edge.shape)
        walked = random_walk(seeds, edge, self.radius, self.beta, self.steps)
        scores = _on_image(walked, EDGE_STRIDE, image)
        scores = scores / scores.max().clamp_min(torch.finfo(scores.dtype).tiny)
        return Cam(cam.class_ids, scores, scores.new_tensor(self.threshold), cam.image_size)


@MODELS.register_module()
class AffinityWalkRefiner(_LearntWalk):
    """Spreads the seeds, and a background of (1 - best)^`background_power` beside them.

    Args:
        network, weights: The config of an `AffinityNetwork`, and its trained checkpoint.
        beta, steps: See `ops.random_walk`.
    """

    def __init__(
        self,
        network: dict,
        weights: str | None,
        beta: Positive = 8,
        steps: Whole = 64,
        background_power: Positive = 6,
    ) -> None:
        super().__init__(network, weights, beta, steps)
        self.background_power = background_power

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        height, width = image.shape[:2]
        padding = (0, -width % AFFINITY_STRIDE, 0, -height % AFFINITY_STRIDE)
        links = self.network.links(F.pad(self.normalised(image), padding))
        seeds = with_background(resize(cam.scores, (height, width)), self.background_power)
        seeds = F.avg_pool2d(F.pad(seeds, padding), AFFINITY_STRIDE)
        walked = walk_along(seeds, links**self.beta, self.network.radius, self.steps)
        scores = _on_image(walked, AFFINITY_STRIDE, image)
        return Cam(cam.class_ids, scores[1:], scores[0], cam.image_size)


def _on_image(maps: Tensor, stride: int, image: Tensor) -> Tensor:
    enlarged = resize(maps, (maps.shape[1] * stride, maps.shape[2] * stride))
    return enlarged[:, : image.shape[0], : image.shape[1]].relu()
