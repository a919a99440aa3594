"""Seeds as an NPZ file, without pickles. Their scores, 0 to 1, are kept in 255 steps."""

from pathlib import Path

import numpy as np
import torch

from ..structures import Cam
from .arrays import read_tensors
from .files import atomic, reading

_CLUE = "clue_"


def cam_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.npz"


def write_cam(path: Path, cam: Cam) -> None:
    arrays = dict(
        class_ids=cam.class_ids,
        scores=(cam.scores * 255).round().byte(),
        background=cam.background.float(),
        image_size=torch.tensor(cam.image_size),
    )
    if cam.difference is not None:
        arrays["difference"] = (cam.difference * 127).round().char()
    arrays |= {_CLUE + name: clue.half() for name, clue in cam.clues.items()}
    with atomic(path) as file:
        plain: dict = {name: tensor.cpu().numpy() for name, tensor in arrays.items()}
        np.savez_compressed(file, **plain)


def read_cam(path: Path) -> Cam:
    with reading(path):
        arrays = read_tensors(path)
        height, width = arrays["image_size"].tolist()
        return Cam(
            class_ids=arrays["class_ids"],
            scores=arrays["scores"] / 255,
            background=arrays["background"],
            image_size=(height, width),
            difference=arrays["difference"] / 127 if "difference" in arrays else None,
            clues={n.removeprefix(_CLUE): x.float() for n, x in arrays.items() if _CLUE in n},
        )
