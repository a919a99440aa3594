"""The Information Perturbation Module (eq. 2, 4 and 5)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError
from ...ops.perturbation import mutual_information, perturb
from ...ranges import Count, Positive, Whole
from ...structures import Size
from .statistics import ChannelStatistics, Spread

_INITIAL_ALPHA_LOGIT = -2.0  # little noise at first, while the branch learns what to keep

NextLevel = Callable[[int, Tensor], Tensor]  # a level's index and values -> the level after it


class Perturbed(NamedTuple):
    features: list[Tensor]  # [B, channels, h, w] for each branch
    alpha: Tensor  # [branches, B, levels, h, w]
    information: Tensor | None  # [branches, levels, B], in training only


@MODELS.register_module()
class IpmNeck(nn.Module):
    """Independent branches that each perturb and fuse all of a backbone's levels.

    At inference the noise is its mean.

    Args:
        in_channels: Of each level.
        channels: Of the MLP, and so of the output.
        attention_channels: Hidden in H.
        noise: Without it there is no H, and alpha and the information are 0. It is a control.
        input_gain: If given, H and the MLP read the features standardised and times this.
        fuse_at: The index of the level on whose grid H and the MLP work, while each level is
            perturbed on its own. None averages them all down to the last one's grid first.
        passed_on: Whether the backbone makes each level anew from the perturbed one before it.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: Count = 256,
        attention_channels: Count = 64,
        branches: Count = 2,
        noise: bool = True,
        input_gain: Positive | None = None,
        fuse_at: Whole | None = None,
        passed_on: bool = False,
    ) -> None:
        super().__init__()
        if (fuse_at is None and passed_on) or (fuse_at or 0) >= len(in_channels):
            raise InputError(f"The neck needs a fuse_at from 0 to {len(in_channels) - 1}.")
        self.in_channels, self.out_channels = list(in_channels), [channels] * branches
        self.input_gain, self.fuse_at, self.passed_on = input_gain, fuse_at, passed_on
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

    def forward(
        self,
        levels: Sequence[Tensor],
        seeds: Sequence[int] | None = None,
        next_level: NextLevel | None = None,
    ) -> Perturbed:
        """`seeds`, one an image, make its noise the same in whichever batch it comes."""
        grid = _grid(levels[-1 if self.fuse_at is None else self.fuse_at])
        if self.fuse_at is None:
            levels = [_on_grid(x, grid) for x in levels]
        spreads = self.statistics(levels)
        if not self.attention:
            nothing = levels[0].new_zeros(len(self.fusion), len(levels[0]), len(levels), *grid)
            features = self._read(self.fusion, levels, spreads, grid)
            return Perturbed(features, nothing, nothing[..., 0, 0].mT)

        alpha = torch.stack(self._read(self.attention, levels, spreads, grid)).float().sigmoid()
        alphas = [_on_grid(alpha[:, :, i], _grid(x))[:, :, None] for i, x in enumerate(levels)]
        information = None
        if self.training:
            noises = _noise(levels, spreads, len(alpha), seeds)
            standardised = map(Spread.standardise, spreads, levels)
            information = torch.stack([*map(mutual_information, standardised, alphas)], dim=1)
        else:
            noises = [spread.mean.expand(len(alpha), -1, -1, -1, -1) for spread in spreads]
        features = []
        for branch, fuse in enumerate(self.fusion):
            own = ([each[branch] for each in of_levels] for of_levels in (alphas, noises))
            perturbed = self._perturbed(levels, next_level, *own)
            features += self._read([fuse], perturbed, spreads, grid)
        return Perturbed(features, alpha, information)

    def _perturbed(
        self,
        levels: Sequence[Tensor],
        next_level: NextLevel | None,
        alphas: Sequence[Tensor],
        noises: Sequence[Tensor],
    ) -> list[Tensor]:
        perturbed: list[Tensor] = []
        for index, (x, alpha, noise) in enumerate(zip(levels, alphas, noises, strict=True)):
            if self.passed_on and index:
                assert next_level, "passed_on needs a backbone that has `next_level`"
                x = next_level(index - 1, perturbed[-1])
            perturbed.append(perturb(x, alpha.to(x.dtype), noise))
        return perturbed

    def _read(
        self,
        networks: Sequence[nn.Module] | nn.ModuleList,
        levels: Sequence[Tensor],
        spreads: Sequence[Spread],
        grid: Size,
    ) -> list[Tensor]:
        """What each network makes of the levels, once they are brought to `grid` and joined."""
        if self.input_gain:
            pairs = zip(spreads, levels, strict=True)
            levels = [spread.standardise(x, self.input_gain) for spread, x in pairs]
        outputs = []
        for network in networks:
            first, *layers = network.children()
            # A 1x1 convolution commutes with resizing, so no wide level needs to be enlarged.
            weights = first.get_parameter("weight").split(self.in_channels, dim=1)
            parts = (_on_grid(part, grid) for part in map(F.conv2d, levels, weights))
            x = sum(parts, first.get_parameter("bias")[:, None, None])
            for layer in layers:
                x = layer(x)
            outputs.append(x)
        return outputs


def _grid(maps: Tensor) -> Size:
    return maps.shape[-2], maps.shape[-1]


def _on_grid(maps: Tensor, grid: Size) -> Tensor:
    """[B, C, h, w], averaged down or enlarged."""
    if _grid(maps) == grid:
        return maps
    if _grid(maps) > grid:
        return F.adaptive_avg_pool2d(maps, grid)
    return F.interpolate(maps, grid, mode="bilinear")


def _noise(
    levels: Sequence[Tensor], spreads: Sequence[Spread], branches: int, seeds: Sequence[int] | None
) -> list[Tensor]:
    """[branches, *level.shape] for each level, laid out channels-last."""
    whites = [x.new_empty(len(x), branches, *_grid(x), x.shape[1]) for x in levels]
    for image, seed in enumerate(seeds or torch.randint(2**32, (len(levels[0]),)).tolist()):
        _fill_with_white_noise([white[image] for white in whites], seed)
    return [
        white.permute(1, 0, 4, 2, 3).mul_(spread.deviation).add_(spread.mean)
        for white, spread in zip(whites, spreads, strict=True)
    ]


def _fill_with_white_noise(tensors: Sequence[Tensor], seed: int) -> None:
    if tensors[0].is_cpu:  # there NumPy draws four times as fast
        draw = np.random.default_rng(seed).standard_normal
        for each in tensors:
            each.copy_(torch.from_numpy(draw(each.shape, np.float32)))
    else:
        generator = torch.Generator(tensors[0].device).manual_seed(seed)
        for each in tensors:
            each.normal_(generator=generator)
