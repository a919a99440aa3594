"""MXNet's `.params` files of float32 arrays. MXNet itself is retired, and needs an old NumPy."""

import math
import struct
from pathlib import Path
from typing import BinaryIO

import torch
from torch import Tensor

_LIST, _VERSION_1, _VERSION_2 = 0x112, 0xF993FAC8, 0xF993FAC9


def read_params(path: Path) -> dict[str, Tensor]:
    with path.open("rb") as file:
        magic, _, count = _take(file, "3Q")
        if magic != _LIST:
            raise ValueError("not a list of MXNet arrays")
        arrays = [_array(file) for _ in range(count)]
        names = [file.read(*_take(file, "Q")).decode() for _ in range(*_take(file, "Q"))]
    return dict(zip(names, arrays, strict=True))


def _array(file: BinaryIO) -> Tensor:
    (first,) = _take(file, "I")
    if first == _VERSION_2 and _take(file, "i") != (0,):
        raise ValueError("a sparse array")
    if first in (_VERSION_1, _VERSION_2):
        shape = _take(file, f"{_take(file, 'I')[0]}q")
    else:  # the oldest files begin with the number of axes
        shape = _take(file, f"{first}I")
    if _take(file, "3i")[2] != 0:  # after the device's kind and number
        raise ValueError("not float32")
    content = bytearray(file.read(4 * math.prod(shape)))
    return torch.frombuffer(content, dtype=torch.float32).view(shape)


def _take(file: BinaryIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(f"<{layout}", file.read(struct.calcsize(f"<{layout}")))
