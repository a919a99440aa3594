"""The model that turns stored seeds into masks."""

from collections.abc import Sequence

from mmengine.model import ModuleList
from mmseg.registry import MODELS
from torch import Tensor

from ..errors import unknown
from ..models.base import Samples, StageModel, set_mask
from ..ops.maps import to_mask
from ..ranges import Share
from ..structures import Cam


class SeedLabeller(StageModel):
    """Reads each sample's seeds, and needs no checkpoint. Subclasses give `label`."""

    needs_checkpoint = False

    def predict(self, inputs: Sequence[Tensor], samples: Samples) -> Samples:
        for bgr, sample in zip(inputs, samples, strict=True):
            cam = sample.seeds
            image = bgr.permute(1, 2, 0).flip(-1)
            set_mask(sample, self.label(image, cam) if len(cam.class_ids) else to_mask(cam))
        return samples


@MODELS.register_module()
class RefinerChain(SeedLabeller):
    """Applies those of `refiners` that `order` names, then takes each pixel's best score.

    A pixel whose best score leads the second by less than `unsure` is 255.
    """

    def __init__(
        self, refiners: dict[str, dict], order: Sequence[str] | str, unsure: Share = 0
    ) -> None:
        super().__init__()
        self.unsure = unsure
        order = [order] if isinstance(order, str) else order  # as --cfg-options parses one name
        for name in order:
            if name not in refiners:
                raise unknown("refiner", name, refiners)
        self.refiners = ModuleList([MODELS.build(refiners[name]) for name in order])

    def label(self, image: Tensor, cam: Cam) -> Tensor:
        for refiner in self.refiners:
            cam = refiner(image, cam)
        return to_mask(cam, self.unsure)
