"""A segmentor whose predictions pass through a refiner, as the masks that it learnt from did."""

from typing import Any

from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import label_scores
from ..ranges import Positive
from ..structures import NO_BACKGROUND, Cam
from .detail_segmentor import DetailSegmentor


@MODELS.register_module()
class RefinedSegmentor(DetailSegmentor):
    """The `refiner` comes before the CRF, and takes the classes found as the image's tags.

    Its scores from 0 to 1 stand for a `span` of log-probabilities, as a `DecoderRefiner`'s do.
    """

    def __init__(self, refiner: dict, span: Positive = 10, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.refiner, self.span = MODELS.build(refiner), span

    def inference(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        return self.contenders_logits(inputs, batch_img_metas)

    def refined(self, image: Tensor, values: Tensor, logits: Tensor) -> Tensor:
        first = int(values[0] == 0)  # the row of the first class
        if first == len(values):
            return logits
        scores = 1 + logits.log_softmax(dim=0) / self.span
        background = scores[0] if first else scores.new_tensor(NO_BACKGROUND)
        cam = Cam(values[first:], scores[first:], background, (image.shape[1], image.shape[2]))
        cam = self.refiner(self.photo_of(image), cam)
        scores = label_scores(cam, (cam.scores.shape[1], cam.scores.shape[2]))
        return self.span * scores[1 - first :]
