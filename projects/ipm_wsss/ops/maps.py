"""Class activation maps: scaling, the paper's fusion, and the step from a Cam to a mask."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..structures import Cam, Size

EPS = 1e-5


def resize(maps: Tensor, size: Size) -> Tensor:
    """Bilinear [..., h, w] -> [..., *size]."""
    if maps.shape[-2:] == tuple(size):
        return maps
    if maps.numel() == 0:
        return maps.new_zeros((*maps.shape[:-2], *size))
    planes = maps.reshape(-1, 1, *maps.shape[-2:])
    return F.interpolate(planes, size, mode="bilinear").view(*maps.shape[:-2], *size)


def resize_labels(labels: Tensor, size: Size) -> Tensor:
    """Nearest [B, h, w] -> [B, *size], sampling pixel centres as PIL does."""
    return F.interpolate(labels[:, None].float(), size, mode="nearest-exact")[:, 0].long()


def strided(size: Size, stride: int) -> Size:
    """The grid of a network of output stride `stride` on an image of `size`."""
    return -(-size[0] // stride), -(-size[1] // stride)


def normalise(maps: Tensor, least_peak: float = 0) -> Tensor:
    """Divide the positive part of each map [..., h, w] by its peak, or by `least_peak` if more."""
    maps = maps.relu()
    return maps / (maps.amax(dim=(-2, -1), keepdim=True).clamp_min(least_peak) + EPS)


def difference_maps(classical: Tensor, perturbed: Tensor, least_peak: float = 0) -> Tensor:
    """Eq. 3 on normalised maps: [..., K, h, w], [branches, ..., K, h, w] -> the latter shape."""
    return normalise(perturbed, least_peak) - normalise(classical)


def final_cam(classical: Tensor, perturbed: Tensor, gamma: float) -> Tensor:
    """Eq. 10 for any number of branches, normalised again."""
    differences = difference_maps(classical, perturbed)
    return normalise(normalise(classical) + gamma * differences.mean(dim=0))


def label_scores(cam: Cam, size: Size) -> Tensor:
    """[1 + K, *size]: the background's score, then each class's."""
    background = cam.background.expand(1, *cam.scores.shape[1:])
    return resize(torch.cat([background, cam.scores]), size)


def mask_values(cam: Cam, winners: Tensor) -> Tensor:
    """Indices into `label_scores` as uint8 mask values."""
    return F.pad(cam.class_ids, (1, 0)).to(torch.uint8)[winners]


def to_mask(cam: Cam) -> Tensor:
    """The uint8 mask at the image's own size. Ties go to the background."""
    return mask_values(cam, label_scores(cam, cam.image_size).max(dim=0).indices)
