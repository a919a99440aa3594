"""Adds the opinion of a decoder that learnt from all images' draft masks."""

from dataclasses import replace

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import label_scores, label_values, resize
from ..store.weights import load_weights
from ..structures import Cam


@MODELS.register_module()
class DecoderRefiner(BaseModule):
    """The new scores are `keep` times the old plus `gain` times the decoder's logits.

    `network` and `weights` are the config and checkpoint of a segmentor on stored features.
    """

    def __init__(self, network: dict, weights: str, keep: float = 0.4, gain: float = 0.1) -> None:
        super().__init__()
        self.network, self.weights = MODELS.build(network), weights
        self.keep, self.gain = keep, gain

    def init_weights(self) -> None:
        load_weights(self.network, self.weights)

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        assert cam.features is not None, "give LoadSeeds the folder of the `features`"
        grid = (cam.scores.shape[1], cam.scores.shape[2])
        logits = self.network(cam.features[None])[0, label_values(cam)]
        scores = self.keep * label_scores(cam, grid) + self.gain * resize(logits, grid)
        return replace(cam, scores=scores[1:], background=scores[0])
