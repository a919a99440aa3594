"""A light decoder for features that already know their context."""

from collections.abc import Sequence

from mmseg.registry import MODELS
from torch import Tensor, nn

from .pixel import PixelHead


@MODELS.register_module()
class PatchMlpHead(PixelHead):
    """Two layers on each unit-length patch feature by itself."""

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        channels: int = 256,
        balance: float = 0,
    ) -> None:
        super().__init__(in_channels[-1], num_classes, loss_upsampling=1, balance=balance)
        self.layers = nn.Sequential(
            nn.Conv2d(in_channels[-1], channels, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels, num_classes, 1),
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.layers(inputs[-1] * self.in_channels**0.5).float()
