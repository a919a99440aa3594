"""A multi-label classifier whose class maps are the classical CAM."""

from mmseg.registry import MODELS
from torch import Tensor

from .base import Samples, build_on
from .precision import autocast
from .seed_model import SeedModel, tag_vectors


@MODELS.register_module()
class CamClassifier(SeedModel):
    """The head turns the backbone's levels and the images into class maps [B, C, h, w]."""

    def __init__(
        self,
        backbone: dict,
        head: dict,
        data_preprocessor: dict | None = None,
        train_cfg: dict | None = None,
        test_cfg: dict | None = None,
        precision: str = "auto",
    ) -> None:
        super().__init__(data_preprocessor, test_cfg)
        self.backbone = MODELS.build(backbone)
        self.head = build_on(self.backbone, head)
        self.train_cfg, self.precision = train_cfg or {}, precision

    def tensors(self, inputs: Tensor) -> Tensor:
        with autocast(self.precision, inputs.device):
            return self.head(self.backbone(inputs), inputs).float()[None]

    def loss(self, inputs: Tensor, samples: Samples) -> dict[str, Tensor]:
        maps = self.tensors(inputs)[0]
        return self.head.loss(maps, tag_vectors(samples, maps))
