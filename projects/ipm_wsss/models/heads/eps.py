"""The head of EPS (Lee et al.): every pixel chooses among the classes and the background."""

from collections.abc import Sequence

from mmseg.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class EpsHead(nn.Module):
    reads_last_only = True

    def __init__(self, in_channels: Sequence[int], num_classes: int) -> None:
        super().__init__()
        self.classifier = nn.Conv2d(in_channels[-1], num_classes, 1, bias=False)
        nn.init.xavier_uniform_(self.classifier.weight)

    def forward(self, levels: Sequence[Tensor], images: Tensor) -> Tensor:
        return self.logits(levels).softmax(dim=1)[:, 1:]

    def logits(self, levels: Sequence[Tensor]) -> Tensor:
        """[B, 1 + C, h, w], the background first."""
        return self.classifier(levels[-1]).float()
