"""A light decoder for features that already know their context."""

from collections.abc import Sequence

from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.maps import average_over_like
from ...ranges import Count, NonNegative, Share
from .pixel import PixelHead


@MODELS.register_module()
class PatchMlpHead(PixelHead):
    """Two layers on each unit-length patch feature by itself.

    With a `temperature`, predictions are then averaged over patches with like features.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        channels: Count = 256,
        balance: Share = 0,
        temperature: NonNegative | None = None,
    ) -> None:
        super().__init__(in_channels[-1], num_classes, loss_upsampling=1, balance=balance)
        self.temperature = temperature
        self.layers = nn.Sequential(
            nn.Conv2d(in_channels[-1], channels, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels, num_classes, 1),
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        logits = self.layers(inputs[-1] * self.in_channels**0.5)
        if self.training or not self.temperature:
            return logits
        return average_over_like(logits, inputs[-1], self.temperature)
