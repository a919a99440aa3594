"""The paper's three branches: the classical CAM and two perturbed ones."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.maps import difference_maps, final_cam, normalise, resize
from ...ranges import Share
from ..losses.classification import confident_pixel_loss, tag_loss

# A young branch's peak is near 0. Dividing by it would let the diversity loss's gradient
# drown the classification's.
_LEAST_PEAK = 1.0
_UNTAGGED_LOGIT = -1e4
_CHANCE_POWER = 2.5  # puts even odds near 0.2, where a classical map's threshold lies


@MODELS.register_module()
class ThreeBranchCamHead(nn.Module):
    """A classifier for each perturbed branch; eq. 9 in training and eq. 10 at inference.

    Maps travel as [1 + branches, ..., h, w], the classical one first.

    Args:
        initial_logit: Negative, because most tags are absent.
        confident: None is the paper's L_cls. Given (low, high), the branches instead learn each
            pixel's class from the classical map: background under low, its class over high.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        loss_info: dict,
        loss_div: dict,
        initial_logit: float = -2.0,
        confident: tuple[Share, Share] | None = None,
    ) -> None:
        super().__init__()
        self.confident = confident
        self.classifiers = nn.ModuleList()
        for channels in in_channels:
            classifier = nn.Conv2d(channels, num_classes - 1, 1)
            assert classifier.bias is not None
            nn.init.constant_(classifier.bias, initial_logit)
            self.classifiers.append(classifier)
        self.loss_info, self.loss_div = MODELS.build(loss_info), MODELS.build(loss_div)

    def forward(self, classical: Tensor, features: Sequence[Tensor]) -> Tensor:
        perturbed = [head(x) for head, x in zip(self.classifiers, features, strict=True)]
        # Cut off before it is enlarged, so that M_c is the same on any branch's grid.
        maps = [classical.float().relu(), *(each.float() for each in perturbed)]
        grid = max(each.shape[-2:] for each in maps)
        return torch.stack([resize(each, (grid[0], grid[1])) for each in maps])

    def loss(self, maps: Tensor, information: Tensor, tags: Tensor) -> dict[str, Tensor]:
        tagged = maps.masked_fill(tags[..., None, None] == 0, _UNTAGGED_LOGIT)
        evidence = self.calibrated(self.evidence(tagged))
        if self.confident:
            loss_cls = confident_pixel_loss(
                _against_background(tagged[1:]), normalise(tagged[0]), *self.confident
            )
        else:
            loss_cls = tag_loss(maps[1:], tags)
        return dict(
            loss_cls=loss_cls,
            loss_info=self.loss_info(information),
            loss_div=self.loss_div(difference_maps(evidence[0], evidence[1:], _LEAST_PEAK), tags),
        )

    def evidence(self, maps: Tensor) -> Tensor:
        """What speaks for each class in the maps of an image's tags, from 0 upwards."""
        if not self.confident:
            return maps.relu()
        chances = _against_background(maps[1:]).softmax(dim=-3)[..., 1:, :, :]
        return torch.cat([maps[:1].relu(), chances])

    def calibrated(self, evidence: Tensor) -> Tensor:
        """Evidence, summed over the views, on the scale of the classical map."""
        if not self.confident:
            return evidence
        return torch.cat([evidence[:1], evidence[1:] ** _CHANCE_POWER])

    def fuse(self, maps: Tensor, gamma: float) -> Tensor:
        return final_cam(maps[0], maps[1:], gamma)


def _against_background(logits: Tensor) -> Tensor:
    """[..., K, h, w] -> [..., 1 + K, h, w], led by the background's logit, which is 0."""
    return F.pad(logits, (0, 0, 0, 0, 1, 0))
