"""The tensors in an NPZ file, which stages read for every image in every epoch."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import torch
from torch import Tensor


def read_tensors(path: Path, skip: tuple[str, ...] = ()) -> dict[str, Tensor]:
    """All whose names do not start with one of `skip`.

    `np.load` takes twice as long, because it evaluates each array's header as Python.
    """
    with ZipFile(BytesIO(path.read_bytes())) as archive:
        names = (name for name in archive.namelist() if not name.startswith(skip))
        return {name.removesuffix(".npy"): _tensor(archive.read(name)) for name in names}


def _tensor(content: bytes) -> Tensor:
    start = content.index(b"\n", 10) + 1
    shape, by_columns, kind = _header(content[:start])
    values = np.frombuffer(content, kind, offset=start)
    return torch.from_numpy(values.reshape(shape, order="F" if by_columns else "C").copy())


@lru_cache(maxsize=4096)
def _header(content: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    file = BytesIO(content)
    np.lib.format.read_magic(file)
    return np.lib.format.read_array_header_1_0(file)
