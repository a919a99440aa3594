"""A segmentor whose predictions pass through a refiner, as the masks that it learnt from did."""

from typing import Any

from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import label_scores
from ..structures import NO_BACKGROUND, Cam
from .detail_segmentor import DetailSegmentor


@MODELS.register_module()
class RefinedSegmentor(DetailSegmentor):
    """The `refiner` comes after the CRF, and takes the classes found as the image's tags."""

    def __init__(self, refiner: dict, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.refiner = MODELS.build(refiner)

    def inference(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        return self.contenders_logits(inputs, batch_img_metas)

    def _contenders(self, image: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
        values, probs = super()._contenders(image, logits)
        first = int(values[0] == 0)  # the first row of a class
        background = probs[0] if first else probs.new_tensor(NO_BACKGROUND)
        cam = Cam(values[first:], probs[first:], background, (image.shape[1], image.shape[2]))
        if len(cam.class_ids):
            cam = self.refiner(self.photo_of(image), cam)
        return values, label_scores(cam, (cam.scores.shape[1], cam.scores.shape[2]))[1 - first :]
