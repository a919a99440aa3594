"""An image's frozen features as an NPZ file: one byte a number."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

from ..structures import Patches, Size
from .files import atomic


def patches_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.npz"


def write_patches(path: Path, patches: Patches, image_size: Size) -> None:
    # Each feature has unit length, so its scale need not be kept.
    scaled = F.normalize(patches.features, p=float("inf"), dim=0) * 127
    with atomic(path) as file:
        np.savez(
            file,
            features=scaled.round().char().permute(1, 2, 0).contiguous().cpu().numpy(),
            attention=patches.attention.float().cpu().numpy(),
            image_size=np.array(image_size),
        )


def read_patches(path: Path) -> tuple[Patches, Size]:
    """Also the size of the image that they came from."""
    with np.load(path) as arrays:
        features = F.normalize(torch.from_numpy(arrays["features"]).float(), dim=-1)
        height, width = arrays["image_size"].tolist()
        attention = torch.from_numpy(arrays["attention"])
    return Patches(features.permute(2, 0, 1), attention), (height, width)
