"""How well colour alone tells a class from its rim, by one rule for all of its images."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .maps import EPS, resize

_RIM = 4  # cells
_NOISE = 1e-4  # the least variance, of colours from 0 to 1


def colour_moments(photo: Tensor, masks: Tensor) -> Tensor:
    """[K, 2, 4, 4]: the mean products of (1, r, g, b) in each of `masks` [K, h, w] and its rim.

    Those of several images add up. They are 0 where there is no mask or no rim.
    """
    planes = resize(photo.permute(2, 0, 1) / 255, (masks.shape[1], masks.shape[2]))
    pixels = F.pad(planes.flatten(1), (0, 0, 1, 0), value=1)
    inside = masks.float()
    parts = torch.stack([inside, F.max_pool2d(inside, 2 * _RIM + 1, 1, _RIM) - inside], dim=1)
    areas = parts.sum(dim=(2, 3))[..., None]
    weights = parts.flatten(2) / (areas + EPS) * (areas.amin(dim=1, keepdim=True) > 0)
    return (weights[:, :, None] * pixels) @ pixels.T


def contrasts(moments: Tensor) -> Tensor:
    """[K]: the distance between the two mean colours, in standard deviations (Fisher's)."""
    moments = moments / (moments[..., :1, :1] + EPS)
    means = moments[..., 1:, :1]
    spread = (moments[..., 1:, 1:] - means @ means.mT).mean(dim=1)
    gap, noise = means[:, 0] - means[:, 1], _NOISE * torch.eye(3, device=moments.device)
    return (gap.mT @ torch.linalg.solve(spread + noise, gap)).flatten().sqrt()
