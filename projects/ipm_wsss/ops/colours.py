"""What a pixel's own neighbourhood says, for a decoder that is finer than its patches."""

import torch
import torch.nn.functional as F
from torch import Tensor

COLOUR_CHANNELS = 12

_GREY, _SPREAD = 120, 58  # of photographs


def smoothed(planes: Tensor) -> Tensor:
    """Each cell of [B, C, H, W] as the mean of the 3x3 around it. Pooling takes 5 times as long."""
    padded = F.pad(planes, (1, 1, 1, 1), mode="replicate")
    rows = padded[:, :, :-2] + padded[:, :, 1:-1] + padded[:, :, 2:]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9


def colour_features(rgb: Tensor, points: Tensor | None = None) -> Tensor:
    """[B, 3, H, W] from 0 to 255 -> [B, 12, H, W], each of about unit size.

    They are a pixel's colour, and how it differs from its near and its far surroundings and
    from the whole image. A crack is a dark line under any lamp. With `points` [B, h, w, 2], as
    `grid_sample` takes them, they are given only there.
    """

    def read(level: Tensor) -> Tensor:
        if points is None:
            return F.interpolate(smoothed(level), rgb.shape[-2:], mode="bilinear")
        return F.grid_sample(smoothed(level), points, padding_mode="border", align_corners=False)

    quarter = _quartered(rgb)
    own, near, far = map(read, (rgb, quarter, _quartered(quarter)))
    whole = quarter.mean(dim=(2, 3), keepdim=True)
    parts = [own - _GREY, 4 * (own - near), 2 * (own - far), own - whole]
    return torch.cat(parts, dim=1) / _SPREAD


def _quartered(planes: Tensor) -> Tensor:
    return F.avg_pool2d(F.pad(planes, (0, 3, 0, 3), mode="replicate"), 4)
