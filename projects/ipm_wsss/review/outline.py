"""The object under a click, by SAM. Nothing heavy is imported until the first click."""

from __future__ import annotations

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..report.layers import Extent
from ..report.pictures import thumbnail
from ..store.marks import stamp_of

if TYPE_CHECKING:
    from ..models.sam import Embedding, Sam

_SIDE = 2048  # more than SAM itself sees
_one_at_a_time = Lock()


def has_sam() -> bool:
    return find_spec("transformers") is not None


@cache
def load_sam() -> Sam:
    from ..models.sam import Sam

    return Sam()


def object_at(photo: Path, extent: Extent, point: tuple[float, float]) -> np.ndarray:
    """A bool mask of `extent`, which is the photo's full size."""
    with _one_at_a_time:
        embedding = _embedded(photo, stamp_of(photo))
        height, width = embedding.photo_size
        centre = (point[0] * width / extent[0] - 0.5, point[1] * height / extent[1] - 0.5)
        outline = load_sam().outline(embedding, centre).cpu().numpy()
    return np.array(Image.fromarray(outline).resize(extent, Image.Resampling.NEAREST))


@lru_cache(maxsize=4)
def _embedded(photo: Path, stamp: tuple[int, ...]) -> Embedding:
    import torch

    return load_sam().embed(torch.from_numpy(np.array(thumbnail(photo, _SIDE))))
