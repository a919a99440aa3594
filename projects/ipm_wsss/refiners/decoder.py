"""The second round: a decoder that learnt from all the first masks labels each image again."""

import math
from dataclasses import replace

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import label_values
from ..ranges import Positive
from ..store.weights import load_weights
from ..structures import NO_BACKGROUND, Cam


def _within_network(key: str) -> str:
    return key.removeprefix("network.")


@MODELS.register_module()
class DecoderRefiner(BaseModule):
    """Of the Cam it takes only the tags and the features.

    Args:
        network, weights: The config of a `DetailSegmentor`, and its checkpoint or a `Tutor`'s.
        span: Scores from 0 to 1 stand for this range of log-probabilities.
    """

    def __init__(self, network: dict, weights: str | None, span: Positive = 10) -> None:
        super().__init__()
        self.network, self.weights, self.span = MODELS.build(network), weights, span

    def init_weights(self) -> None:
        assert self.weights, "give the weights of the decoder"
        load_weights(self.network, self.weights, ("relearnt",), _within_network)

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        assert cam.features is not None, "give LoadSeeds the folder of the `features`"
        rgb = image.permute(2, 0, 1)[None].float()
        logits = self.network.decode((cam.features[None],), rgb, label_values(cam))[0]
        if cam.background.max() <= NO_BACKGROUND:
            logits[0] = -math.inf
        scores = (1 + logits.log_softmax(dim=0) / self.span).relu()
        return replace(cam, scores=scores[1:], background=scores[0])
