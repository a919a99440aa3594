"""What edits changed, so that each can be undone without touching later work."""

import zlib
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..store.marks import Marks
from .edits import Tag

_MOST_STEPS = 500


@dataclass(frozen=True)
class Change:
    """Of an image's marks, within the window that holds all changed pixels."""

    shape: tuple[int, ...]
    window: tuple[slice, slice]
    before: bytes  # packed
    after: bytes
    was_whole: bool

    @classmethod
    def between(cls, old: Marks, new: Marks) -> "Change | None":
        differs = old.values != new.values
        rows, columns = (np.flatnonzero(differs.any(axis=axis)) for axis in (1, 0))
        if not len(rows):
            return None
        window = (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))
        before, after = (zlib.compress(m.values[window].tobytes(), 1) for m in (old, new))
        return cls(differs.shape, window, before, after, old.whole)

    def undone(self, marks: Marks) -> Marks:
        """A pixel that was painted again since, as in another tab, stays as it is."""
        if marks.values.shape != self.shape:
            raise InputError("This edit was made on another photo.")
        values = marks.values.copy()
        part = values[self.window]
        before, after = (
            np.frombuffer(zlib.decompress(packed), np.uint8).reshape(part.shape)
            for packed in (self.before, self.after)
        )
        np.copyto(part, before, where=part == after)
        return Marks(values, self.was_whole)


class History:
    """For each numbered step, its image and what undoes it."""

    def __init__(self) -> None:
        self._steps: dict[int, tuple[str, Change | Tag]] = {}
        self.count = 0

    def add(self, image_id: str, undoing: Change | Tag) -> int:
        self.count += 1
        self._steps[self.count] = (image_id, undoing)
        self._steps.pop(self.count - _MOST_STEPS, None)
        return self.count

    def find(self, number: int, image_id: str) -> Change | Tag:
        if number not in self._steps or self._steps[number][0] != image_id:
            raise InputError("This edit can no longer be undone.")
        return self._steps[number][1]
