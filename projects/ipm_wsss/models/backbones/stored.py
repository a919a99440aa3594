"""What stands in for a frozen backbone whose features are read from disk."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class StoredFeatures(nn.Module):
    """Passes its input on, and declares the channels of the backbone `of`, which made it.

    The input is that backbone's last level or, with `all_levels`, all of them in one tensor.
    """

    def __init__(self, of: dict, all_levels: bool = False) -> None:
        super().__init__()
        with torch.device("meta"):
            channels = MODELS.build(of).level_channels
        self.level_channels = channels if all_levels else channels[-1:]

    def forward(self, features: Tensor) -> tuple[Tensor]:
        return (features,)
