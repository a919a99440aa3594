"""COCO's run-length encoding, in which labelling tools give back what was painted."""

from collections.abc import Sequence

import numpy as np

from ..geometry.regions import Flags
from ..structures import Size

_FIRST_LETTER, _BITS, _MORE, _NEGATIVE = 48, 5, 0x20, 0x10


def decoded(counts: str | Sequence[int], size: Size) -> Flags:
    """Runs go down the columns, and the first is outside. Raises ValueError if they do not fit."""
    lengths = _unpacked(counts) if isinstance(counts, str) else counts
    if min(lengths, default=0) < 0 or sum(lengths) != size[0] * size[1]:
        raise ValueError(f"its run lengths do not make up {size[1]}x{size[0]} pixels")
    inside = np.arange(len(lengths)) % 2 == 1
    return np.ascontiguousarray(np.repeat(inside, lengths).reshape(size[::-1]).T)


def _unpacked(text: str) -> list[int]:
    """A letter holds five bits. From the fourth on, a length is relative to the last but one."""
    lengths: list[int] = []
    number = shift = 0
    for code in (ord(letter) - _FIRST_LETTER for letter in text):
        number, shift = number | (code % _MORE) << shift, shift + _BITS
        if not code & _MORE:
            number -= bool(code & _NEGATIVE) << shift
            lengths.append(number + (lengths[-2] if len(lengths) > 2 else 0))
            number = shift = 0
    return lengths
