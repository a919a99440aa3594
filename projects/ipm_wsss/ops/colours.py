"""What a pixel's own neighbourhood says, for a decoder that is finer than its patches."""

import torch
import torch.nn.functional as F
from torch import Tensor

COLOUR_CHANNELS = 12


def smoothed(planes: Tensor) -> Tensor:
    """Each cell of [B, C, H, W] as the mean of the 3x3 around it."""
    return F.avg_pool2d(F.pad(planes, (1, 1, 1, 1), mode="replicate"), 3, stride=1)


def colour_features(rgb: Tensor) -> Tensor:
    """[B, 3, H, W] from 0 to 255 -> [B, 12, H, W], each of about unit size.

    They are a pixel's colour, and how it differs from its near and its far surroundings and
    from the whole image. A crack is a dark line under any lamp.
    """
    rgb = (rgb - 120) / 58
    near = _quartered(rgb)
    around = [
        F.interpolate(smoothed(level), rgb.shape[-2:], mode="bilinear")
        for level in (near, _quartered(near))
    ]
    own, whole = smoothed(rgb), near.mean(dim=(2, 3), keepdim=True)
    return torch.cat([own, 4 * (own - around[0]), 2 * (own - around[1]), own - whole], dim=1)


def _quartered(planes: Tensor) -> Tensor:
    return F.avg_pool2d(F.pad(planes, (0, 3, 0, 3), mode="replicate"), 4)
