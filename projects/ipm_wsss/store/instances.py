"""Which object each pixel belongs to, as 16-bit grey PNGs: 0 is none, and n is object n."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..errors import InputError
from ..structures import Size
from .files import atomic
from .images import opened

INSTANCES = "objects"  # the folder in a run; its files are named as the masks are

Instances = NDArray[np.uint16]


def write_instances(path: Path, instances: Instances) -> None:
    with atomic(path) as file:
        Image.fromarray(instances.astype(np.uint16, copy=False)).save(file, format="PNG")


def read_instances(path: Path, size: Size) -> Instances | None:
    """None if there is no such file. `size` is the mask's."""
    if not path.is_file():
        return None
    with opened(path) as image:
        instances = np.array(image)
    if instances.shape != size:
        raise InputError(f"{path} is not a grey PNG of {size[1]}x{size[0]}, as its mask is.")
    return instances.astype(np.uint16, copy=False)
