"""An image's frozen features as an NPZ file: one byte a number, unless they are `exact`."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..structures import Patches, Size
from .arrays import read_tensors
from .files import atomic, reading

_LAST = "features"  # the levels before it are `level0`, `level1` and so on


def patches_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.npz"


def write_patches(path: Path, patches: Patches, image_size: Size, exact: bool = False) -> None:
    names = [*(f"level{index}" for index in range(len(patches.levels) - 1)), _LAST]
    levels = patches.levels if exact else map(_as_bytes, patches.levels)
    arrays: dict = {
        name: level.permute(1, 2, 0).contiguous().cpu().numpy()
        for name, level in zip(names, levels, strict=True)
    }
    arrays |= dict(attention=patches.attention.float().cpu().numpy(), image_size=image_size)
    with atomic(path) as file:
        np.savez(file, **arrays)


def read_patches(path: Path, all_levels: bool = False) -> tuple[Patches, Size]:
    """Also the size of the image that they came from. `all_levels` come joined as one."""
    with reading(path):
        arrays = read_tensors(path, skip=() if all_levels else ("level",))
        attention, (height, width) = arrays.pop("attention"), arrays.pop("image_size")
        last = arrays.pop(_LAST)
    levels = torch.stack([*arrays.values(), last], dim=2)
    if not levels.is_floating_point():
        levels = levels.float()
        levels /= torch.linalg.vector_norm(levels, dim=-1, keepdim=True).clamp_min_(1e-12)
    return Patches((levels.flatten(2).permute(2, 0, 1),), attention), (int(height), int(width))


def _as_bytes(level: Tensor) -> Tensor:
    """Each feature has unit length, so its scale need not be kept."""
    return (F.normalize(level, p=float("inf"), dim=0) * 127).round().char()
