"""The paper's three branches: the classical CAM and two perturbed ones."""

from collections.abc import Sequence

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.maps import difference_maps, final_cam, resize
from ..losses.classification import tag_loss

# A young branch's peak is near 0. Dividing by it would let the diversity loss's gradient
# drown the classification's.
_LEAST_PEAK = 1.0


@MODELS.register_module()
class ThreeBranchCamHead(nn.Module):
    """A classifier for each perturbed branch; eq. 9 in training and eq. 10 at inference.

    Maps travel as [1 + branches, ..., h, w], the classical one first.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        loss_info: dict,
        loss_div: dict,
        initial_logit: float = -2.0,
    ) -> None:
        super().__init__()
        self.classifiers = nn.ModuleList()
        for channels in in_channels:
            classifier = nn.Conv2d(channels, num_classes - 1, 1)
            assert classifier.bias is not None
            nn.init.constant_(classifier.bias, initial_logit)  # most tags are absent
            self.classifiers.append(classifier)
        self.loss_info, self.loss_div = MODELS.build(loss_info), MODELS.build(loss_div)

    def forward(self, classical: Tensor, features: Sequence[Tensor]) -> Tensor:
        perturbed = [head(x) for head, x in zip(self.classifiers, features, strict=True)]
        maps = [classical.float(), *(each.float() for each in perturbed)]
        grid = max(each.shape[-2:] for each in maps)
        return torch.stack([resize(each, (grid[0], grid[1])) for each in maps])

    def loss(self, maps: Tensor, information: Tensor, tags: Tensor) -> dict[str, Tensor]:
        return dict(
            loss_cls=tag_loss(maps[1:], tags),
            loss_info=self.loss_info(information),
            loss_div=self.loss_div(difference_maps(maps[0], maps[1:], _LEAST_PEAK), tags),
        )

    def fuse(self, maps: Tensor, gamma: float) -> Tensor:
        return final_cam(maps[0], maps[1:], gamma)
