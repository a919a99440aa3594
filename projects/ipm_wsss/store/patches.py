"""An image's frozen features as an NPZ file: one byte a number, unless they are `exact`."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

from ..structures import Patches, Size
from .arrays import read_tensors
from .files import atomic, reading


def patches_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.npz"


def write_patches(path: Path, patches: Patches, image_size: Size, exact: bool = False) -> None:
    features = patches.features
    if not exact:  # each has unit length, so its scale need not be kept
        features = (F.normalize(features, p=float("inf"), dim=0) * 127).round().char()
    with atomic(path) as file:
        np.savez(
            file,
            features=features.permute(1, 2, 0).contiguous().cpu().numpy(),
            attention=patches.attention.float().cpu().numpy(),
            image_size=np.array(image_size),
        )


def read_patches(path: Path) -> tuple[Patches, Size]:
    """Also the size of the image that they came from."""
    with reading(path):
        arrays = read_tensors(path)
        features, attention, (height, width) = (
            arrays[name] for name in ("features", "attention", "image_size")
        )
    if not features.is_floating_point():
        features = features.float()
        features /= torch.linalg.vector_norm(features, dim=-1, keepdim=True).clamp_min_(1e-12)
    return Patches(features.permute(2, 0, 1), attention), (int(height), int(width))
