"""IRNet's random walk between learnt edges."""

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ..models.edge_network import EDGE_STRIDE
from ..ops.maps import resize
from ..ops.walk import random_walk
from ..store.weights import load_weights
from ..structures import Cam


@MODELS.register_module()
class RandomWalkRefiner(BaseModule):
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
        weights: str,
        flip: bool = True,
        pad_to: int = 512,
        radius: int = 5,
        beta: float = 10,
        steps: int = 256,
        threshold: float = 0.25,
    ) -> None:
        super().__init__()
        self.network, self.weights = MODELS.build(network), weights
        self.flip, self.pad_to = flip, pad_to
        self.radius, self.beta, self.steps, self.threshold = radius, beta, steps, threshold

    def init_weights(self) -> None:
        load_weights(self.network, self.weights)

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        bgr = image.flip(-1).permute(2, 0, 1)
        inputs = self.network.data_preprocessor(dict(inputs=[bgr]))["inputs"]
        edge = self.network.edges(inputs, self.flip, self.pad_to)
        rows, columns = edge.shape
        seeds = resize(cam.scores, (rows, columns))
        walked = random_walk(seeds, edge, self.radius, self.beta, self.steps)
        scores = resize(walked, (rows * EDGE_STRIDE, columns * EDGE_STRIDE))
        scores = scores[:, : image.shape[0], : image.shape[1]].relu()
        scores = scores / scores.max().clamp_min(torch.finfo(scores.dtype).tiny)
        return Cam(cam.class_ids, scores, scores.new_tensor(self.threshold), cam.image_size)
