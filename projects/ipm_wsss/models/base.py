"""What the models that MMEngine's Runner drives have in common."""

from collections.abc import Sequence
from typing import Any

from mmengine.model import BaseModel, is_model_wrapper
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from ..structures import IGNORE
from .dropout import seed_dropout

Samples = Sequence[SegDataSample]


class StageModel(BaseModel):
    """Sends MMEngine's modes to `loss`, `predict` and `tensors`."""

    def forward(
        self, inputs: Tensor, data_samples: Samples | None = None, mode: str = "tensor"
    ) -> Any:
        if mode == "tensor":
            return self.tensors(inputs)
        if mode == "predict":
            return self.predict(inputs, data_samples)
        seed_dropout(self, seeds_of(data_samples or ()))
        return self.loss(inputs, data_samples)


def seeds_of(samples: Samples) -> list[int]:
    """Those that `GlobalBatchSampler` drew; none under another sampler."""
    return [sample.seed for sample in samples if "seed" in sample]


def has_photo(sample: SegDataSample) -> bool:
    """Without one, a model's input is the sample's stored features."""
    return "img_shape" in sample or "features" not in sample


def has_background(sample: SegDataSample) -> bool:
    return sample.get("has_background", True)


def build_on(backbone: nn.Module, config: dict) -> Any:
    """A neck or head that reads the backbone's levels, unless its config gives `in_channels`."""
    declared = getattr(backbone, "level_channels", None)
    return MODELS.build(config, default_args=declared and dict(in_channels=declared))


def unwrapped(model: Any) -> Any:
    """The model inside a distributed wrapper, if there is one."""
    return model.module if is_model_wrapper(model) else model


def set_mask(sample: SegDataSample, mask: Tensor) -> None:
    if not has_background(sample):  # what no class claims is unknown
        mask = mask.masked_fill(mask == 0, IGNORE)
    sample.pred_sem_seg = PixelData(data=mask[None])
