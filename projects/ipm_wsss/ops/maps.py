"""Class activation maps: scaling, the paper's fusion, and the step from a Cam to a mask."""

import math
from collections.abc import Sequence
from typing import Any, cast

import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.specks import without_specks
from ..structures import IGNORE, Cam, Size

EPS = 1e-5


def resize(maps: Tensor, size: Size, corners: bool = False) -> Tensor:
    """Bilinear [..., h, w] -> [..., *size]. `corners` aligns the corner cells' centres."""
    if maps.shape[-2:] == tuple(size):
        return maps
    if maps.numel() == 0:
        return maps.new_zeros((*maps.shape[:-2], *size))
    planes = maps.reshape(-1, 1, *maps.shape[-2:])
    planes = F.interpolate(planes, size, mode="bilinear", align_corners=corners)
    return planes.view(*maps.shape[:-2], *size)


def resize_labels(labels: Tensor, size: Size) -> Tensor:
    """Nearest [B, h, w] -> [B, *size], sampling pixel centres as PIL does."""
    return F.interpolate(labels[:, None].float(), size, mode="nearest-exact")[:, 0].long()


def strided(size: Size, stride: int) -> Size:
    """The grid of a network of output stride `stride` on an image of `size`."""
    return -(-size[0] // stride), -(-size[1] // stride)


def patch_grid(size: Size, patches: int) -> Size:
    """Rows and columns that make about `patches` cells, as square as they can be."""
    # The sym_ functions keep the size a variable in an exported graph.
    sides = [torch.sym_float(side) for side in size]
    rows, columns = (
        torch.sym_max(1, torch.sym_min(patches, math.floor((patches * side / other) ** 0.5 + 0.5)))
        for side, other in (sides, sides[::-1])
    )
    return cast(Size, (rows, columns))


def shrunk_size(size: Sequence[Any], max_side: int) -> list[Any]:
    """In whole numbers and without a branch, so that an exported graph takes any size."""
    longest = torch.sym_max(torch.sym_max(*size), max_side)
    return [torch.sym_max(1, (2 * side * max_side + longest) // (2 * longest)) for side in size]


def shrink_photo(photo: Tensor, max_side: int) -> Tensor:
    """uint8 [H, W, 3] with no side over `max_side`."""
    ratio = max_side / max(photo.shape[:2])
    if ratio >= 1:
        return photo
    size = [max(1, round(side * ratio)) for side in photo.shape[:2]]
    planes = photo.permute(2, 0, 1)[None].float()
    planes = F.interpolate(planes, size, mode="bilinear", antialias=True)
    return planes[0].round().byte().permute(1, 2, 0)


def normalise(maps: Tensor, least_peak: float = 0) -> Tensor:
    """Divide the positive part of each map [..., h, w] by its peak, or by `least_peak` if more."""
    maps = maps.relu()
    return maps / (maps.amax(dim=(-2, -1), keepdim=True).clamp_min(least_peak) + EPS)


def winners_only(maps: Tensor) -> Tensor:
    """[B, C, h, w] in 0..1 -> [B, 1 + C, h, w]: 1 less each pixel's best, then that best alone."""
    best = maps.amax(dim=1, keepdim=True)
    return torch.cat([1 - best, maps * (maps == best)], dim=1)


def with_background(scores: Tensor, power: float) -> Tensor:
    """[K, h, w] in 0..1 -> [1 + K, h, w], led by 1 less each pixel's best, to the `power`."""
    return torch.cat([(1 - scores.amax(dim=0, keepdim=True)).relu() ** power, scores])


def fill_hollows(maps: Tensor) -> Tensor:
    """Raise each cell of [..., h, w] to the level that it meets in all four directions."""
    walls = [maps.cummax(axis).values for axis in (-2, -1)]
    walls += [maps.flip(axis).cummax(axis).values.flip(axis) for axis in (-2, -1)]
    return torch.stack(walls).amin(dim=0)


def average_over_like(maps: Tensor, features: Tensor, temperature: float) -> Tensor:
    """Mix `maps` [..., K, h, w] by a softmax of the cosines of unit `features` [..., C, h, w]."""
    patches = features.flatten(-2)
    weights = (patches.transpose(-2, -1) @ patches / temperature).softmax(dim=-1)
    return (maps.flatten(-2) @ weights.transpose(-2, -1)).reshape(maps.shape)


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


def label_values(cam: Cam) -> Tensor:
    """[1 + K]: the mask value of each row of `label_scores`."""
    return F.pad(cam.class_ids, (1, 0))


def best_labels(values: Tensor, scores: Tensor, size: Size, unsure: float = 0) -> Tensor:
    """uint8 [*size]: at each pixel, that of `values` [K] whose `scores` [K, h, w] is highest.

    Ties go to the first. Where the lead over the second is under `unsure`, it is 255.
    One map is enlarged at a time, so memory does not grow with K.
    """
    labels = values.byte()
    mask, best = labels[0].expand(size), resize(scores[0], size)
    for label, coarse in zip(labels[1:], scores[1:], strict=True):
        score = resize(coarse, size)
        mask, best = torch.where(score > best, label, mask), torch.maximum(score, best)
    if unsure and len(scores) > 1:
        first, second = scores.topk(2, dim=0).values
        mask = mask.masked_fill(resize(first - second, size) < unsure, IGNORE)
    return mask.contiguous()


def cleaned(mask: Tensor) -> Tensor:
    """uint8 [H, W] without specks and pinholes."""
    return torch.from_numpy(without_specks(mask.cpu().numpy())).to(mask.device)


def to_mask(cam: Cam, unsure: float = 0) -> Tensor:
    """The uint8 mask at the image's own size. Ties go to the background."""
    scores = label_scores(cam, (cam.scores.shape[1], cam.scores.shape[2]))
    return best_labels(label_values(cam), scores, cam.image_size, unsure)
