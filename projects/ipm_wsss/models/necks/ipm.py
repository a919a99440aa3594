"""The Information Perturbation Module (eq. 2, 4 and 5)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.perturbation import mutual_information, perturb
from ...ranges import Count, Positive
from .statistics import ChannelStatistics

_INITIAL_ALPHA_LOGIT = -2.0  # little noise at first, while the branch learns what to keep


class Perturbed(NamedTuple):
    features: list[Tensor]  # [B, channels, h, w] for each branch
    alpha: Tensor  # [branches, B, levels, h, w]
    information: Tensor | None  # [branches, levels, B], in training only


@MODELS.register_module()
class IpmNeck(nn.Module):
    """Independent branches that each perturb and fuse all of a backbone's levels.

    The levels are averaged down to the grid of the last. At inference the noise is its mean.

    Args:
        in_channels: Of each level.
        channels: Of the MLP, and so of the output.
        attention_channels: Hidden in H.
        noise: Without it there is no H, and alpha and the information are 0. It is a control.
        input_gain: If given, H and the MLP read the features standardised and times this.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: Count = 256,
        attention_channels: Count = 64,
        branches: Count = 2,
        noise: bool = True,
        input_gain: Positive | None = None,
    ) -> None:
        super().__init__()
        self.in_channels, self.out_channels = list(in_channels), [channels] * branches
        self.input_gain = input_gain
        self.statistics = ChannelStatistics(sum(in_channels))
        self.attention = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(sum(in_channels), attention_channels, 1),
                nn.ReLU(inplace=True),
                nn.Conv2d(attention_channels, len(in_channels), 3, padding=1),
            )
            for _ in range(branches if noise else 0)
        )
        self.fusion = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(sum(in_channels), channels, 1),
                nn.ReLU(inplace=True),
                nn.Conv2d(channels, channels, 1),
                nn.ReLU(inplace=True),
            )
            for _ in range(branches)
        )
        for attend in self.attention:
            attend.get_parameter("2.bias").data.fill_(_INITIAL_ALPHA_LOGIT)

    def forward(self, levels: Sequence[Tensor], seeds: Sequence[int] | None = None) -> Perturbed:
        """`seeds`, one an image, make its noise the same in whichever batch it comes."""
        grid = (levels[-1].shape[-2], levels[-1].shape[-1])
        pooled = [x if x.shape[-2:] == grid else F.adaptive_avg_pool2d(x, grid) for x in levels]
        stacked = _joined(pooled).float() if self.training else _joined(pooled)
        mean, deviation = (each.to(stacked.dtype) for each in self.statistics(stacked))
        if self.input_gain:
            stacked = (stacked - mean).mul_(self.input_gain / deviation)
            mean, deviation = torch.zeros_like(mean), torch.full_like(mean, self.input_gain)
        if not self.attention:
            nothing = stacked.new_zeros(len(self.fusion), len(stacked), len(levels), *grid)
            features = [fuse(stacked) for fuse in self.fusion]
            return Perturbed(features, nothing, nothing[..., 0, 0].mT)
        alpha = torch.stack([attend(stacked) for attend in self.attention]).float().sigmoid()
        noises = [mean] * len(alpha)
        information = None
        if self.training:
            noises = list(mean + deviation * _white_noise(stacked, len(alpha), seeds))
            standardised = (stacked - mean) / deviation
            information = torch.stack([self._information(standardised, a) for a in alpha])
        features = [
            fuse(self._perturbed(stacked, branch_alpha, noise))
            for fuse, branch_alpha, noise in zip(self.fusion, alpha, noises, strict=True)
        ]
        return Perturbed(features, alpha, information)

    def _by_level(self, stacked: Tensor) -> Sequence[Tensor]:
        return stacked.split(self.in_channels, dim=1)

    def _perturbed(self, stacked: Tensor, alpha: Tensor, noise: Tensor) -> Tensor:
        alphas = alpha.to(stacked.dtype).split(1, dim=1)
        return _joined(map(perturb, self._by_level(stacked), alphas, self._by_level(noise)))

    def _information(self, standardised: Tensor, alpha: Tensor) -> Tensor:
        levels = map(mutual_information, self._by_level(standardised), alpha.split(1, dim=1))
        return torch.stack(list(levels))


def _joined(levels: Iterable[Tensor]) -> Tensor:
    """Along the channels, which torch copies far faster when they are the last axis."""
    return torch.cat([x.permute(0, 2, 3, 1) for x in levels], dim=-1).permute(0, 3, 1, 2)


def _white_noise(like: Tensor, branches: int, seeds: Sequence[int] | None) -> Tensor:
    """[branches, *like.shape], laid out channels-last."""
    batch, channels, height, width = like.shape
    noise = like.new_empty(batch, branches, height, width, channels)
    for image in range(batch):
        generator = torch.Generator(like.device).manual_seed(seeds[image]) if seeds else None
        noise[image].normal_(generator=generator)
    return noise.permute(1, 0, 4, 2, 3)
