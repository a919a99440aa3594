"""What stands in for a frozen backbone whose features are read from disk."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class StoredFeatures(nn.Module):
    """Passes its input on, and declares the channels of the backbone `of`, which made it."""

    def __init__(self, of: dict) -> None:
        super().__init__()
        with torch.device("meta"):
            self.level_channels = MODELS.build(of).level_channels

    def forward(self, features: Tensor) -> tuple[Tensor]:
        return (features,)
