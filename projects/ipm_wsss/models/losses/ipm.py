"""The paper's information loss (eq. 6) and diversity loss (eq. 8), weighted as in eq. 9."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ranges import NonNegative
from .reduction import mean_of, mean_where


@MODELS.register_module()
class IpmInformationLoss(nn.Module):
    def __init__(self, loss_weight: NonNegative = 0.01) -> None:
        super().__init__()
        self.loss_weight = loss_weight

    def forward(self, information: Tensor) -> Tensor:
        """The mean of I(Z_i, F_i), given as [branches, levels, B]."""
        return self.loss_weight * mean_of(information)


@MODELS.register_module()
class IpmDiversityLoss(nn.Module):
    """The cosine between the branches' difference maps.

    `squared` drives the maps orthogonal, as the paper's text asks. Without it this is eq. 8
    as printed, which drives them opposite, so that they cancel in eq. 10.
    """

    def __init__(self, loss_weight: NonNegative = 0.1, squared: bool = True) -> None:
        super().__init__()
        self.loss_weight, self.squared = loss_weight, squared

    def forward(self, differences: Tensor, tags: Tensor) -> Tensor:
        """`differences` [branches, B, C, h, w] and 0/1 `tags` [B, C]: one cosine an image."""
        vectors = (differences * tags[..., None, None]).flatten(2)
        first, second = torch.triu_indices(len(vectors), len(vectors), 1, device=vectors.device)
        cosine = F.cosine_similarity(vectors[first], vectors[second], dim=-1, eps=1e-3)
        tagged = tags.any(dim=1).expand_as(cosine)
        return self.loss_weight * mean_where(cosine.square() if self.squared else cosine, tagged)
