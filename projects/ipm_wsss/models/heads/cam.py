"""IRNet's classification head."""

from collections.abc import Sequence

from mmseg.registry import MODELS
from torch import Tensor, nn

from ..losses.classification import classifier_loss


@MODELS.register_module()
class LinearCamHead(nn.Module):
    """A 1x1 convolution on the last level. The background counts as a class, but has no map."""

    reads_last_only = True

    def __init__(self, in_channels: Sequence[int], num_classes: int) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.classifier = nn.Conv2d(in_channels[-1], num_classes - 1, 1, bias=False)

    def forward(self, levels: Sequence[Tensor], images: Tensor | None = None) -> Tensor:
        return self.classifier(levels[-1])

    def loss(self, maps: Tensor, tags: Tensor) -> dict[str, Tensor]:
        return dict(loss_cls=classifier_loss(maps, tags))
