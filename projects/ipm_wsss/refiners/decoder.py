"""The second round: a decoder that learnt from all the first masks labels each image again."""

from dataclasses import replace

from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import label_values
from ..store.weights import load_weights
from ..structures import NO_BACKGROUND, Cam


@MODELS.register_module()
class DecoderRefiner(BaseModule):
    """Of the Cam it takes only the tags and the features.

    Args:
        network, weights: The config of a `DetailSegmentor`, and its trained checkpoint.
    """

    def __init__(self, network: dict, weights: str | None) -> None:
        super().__init__()
        self.network, self.weights = MODELS.build(network), weights

    def init_weights(self) -> None:
        assert self.weights, "give the weights of the decoder"
        load_weights(self.network, self.weights)

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        assert cam.features is not None, "give LoadSeeds the folder of the `features`"
        rgb = image.permute(2, 0, 1)[None].float()
        logits = self.network.decode((cam.features[None],), rgb, label_values(cam))[0]
        if cam.background.max() <= NO_BACKGROUND:
            return replace(cam, scores=logits[1:].softmax(dim=0))
        probs = logits.softmax(dim=0)
        return replace(cam, scores=probs[1:], background=probs[0])
