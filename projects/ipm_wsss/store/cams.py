"""A Cam as an NPZ file, without pickles."""

from pathlib import Path

import numpy as np
import torch

from ..structures import Cam
from .files import atomic


def cam_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.npz"


def write_cam(path: Path, cam: Cam) -> None:
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(
            file,
            class_ids=cam.class_ids.cpu().numpy(),
            scores=cam.scores.half().cpu().numpy(),
            background=cam.background.float().cpu().numpy(),
            image_size=np.array(cam.image_size),
        )


def read_cam(path: Path) -> Cam:
    with np.load(path) as arrays:
        height, width = arrays["image_size"].tolist()
        return Cam(
            class_ids=torch.from_numpy(arrays["class_ids"]),
            scores=torch.from_numpy(arrays["scores"]).float(),
            background=torch.from_numpy(arrays["background"]),
            image_size=(height, width),
        )
