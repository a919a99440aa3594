"""The model that runs a frozen backbone once, so that later stages need not."""

from mmseg.registry import MODELS
from torch import Tensor

from ..structures import Patches
from .base import Samples, StageModel
from .precision import Precision, autocast


@MODELS.register_module()
class FeatureExtractor(StageModel):
    """Gives each sample its `patches`. The backbone needs an `encode` that returns them."""

    needs_checkpoint = False

    def __init__(
        self, backbone: dict, data_preprocessor: dict | None = None, precision: Precision = "auto"
    ) -> None:
        super().__init__(data_preprocessor)
        self.backbone, self.precision = MODELS.build(backbone), precision

    def predict(self, inputs: Tensor, samples: Samples) -> Samples:
        for image, sample in zip(inputs, samples, strict=True):
            with autocast(self.precision, inputs.device):
                batch = self.backbone.encode(
                    image[None, :, : sample.img_shape[0], : sample.img_shape[1]]
                )
            sample.patches = Patches(batch.features[0], batch.attention[0])
        return samples
