"""Corrections as a review reads and writes them: one at a time, also while a `run` works."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..structures import IGNORE
from .files import digest_of_file, visible_files, without_suffix, write_bytes
from .images import Pixels
from .last_run import LastRun
from .masks import encode_mask, mask_path, read_painted_mask
from .run import CORRECTIONS, Run
from .seal import WHOLE_EDIT, signature_in
from .workshop import put_aside


class Marks(NamedTuple):
    values: Pixels
    whole: bool = False  # an edited mask, in which 255 means "ignore" rather than "unmarked"

    @property
    def blank(self) -> bool:
        return not self.whole and int(self.values.min()) == IGNORE

    def over(self, mask: Pixels) -> Pixels:
        return self.values if self.whole else np.where(self.values == IGNORE, mask, self.values)


def marks_file(run: Path, image_id: str) -> Path:
    return mask_path(run / CORRECTIONS, image_id)


def stamp_of(path: Path) -> tuple[int, ...]:
    """It changes whenever the file does, and is empty if there is none."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino


def marked_images(run: Run, last: LastRun) -> dict[str, str]:
    """The digest of each correction by id, less those that were drawn on other photos."""
    folder = run.folder(CORRECTIONS)
    names = map(without_suffix, visible_files(folder, {".png"}) if folder.is_dir() else [])
    digests = {name: _digest(marks_file(run.path, name)) for name in names}
    return {name: d for name, d in digests.items() if d and d != last.outdated.get(name)}


def read_marks(run: Run, last: LastRun, image_id: str, extent: tuple[int, int]) -> Marks | None:
    """`extent` is the mask's width and height. The values are shared: copy them to change them."""
    path = marks_file(run.path, image_id)
    if _digest(path) in ("", last.outdated.get(image_id)):
        return None
    marks = _decoded(path, stamp_of(path))
    if marks.values.shape[::-1] != extent:
        raise InputError(f"{path} has not its mask's size. Mend it, or move it out of the run.")
    return marks


def write_marks(run: Run, last: LastRun, image_id: str, marks: Marks) -> None:
    path = marks_file(run.path, image_id)
    if _digest(path) == last.outdated.get(image_id):
        put_aside(run.path, path, copy=True)
    # Never the same bytes twice: a run may have read what lay between an edit and its undoing.
    signature = WHOLE_EDIT if marks.whole else f"marks {os.urandom(4).hex()}, kept by ipm-wsss"
    write_bytes(path, encode_mask(marks.values, signature))


def _digest(path: Path) -> str:
    return _stamped_digest(path, stamp) if (stamp := stamp_of(path)) else ""


@lru_cache(maxsize=2**17)
def _stamped_digest(path: Path, stamp: tuple[int, ...]) -> str:
    return digest_of_file(path)


@lru_cache(maxsize=2)
def _decoded(path: Path, stamp: tuple[int, ...]) -> Marks:
    return Marks(read_painted_mask(path), signature_in(path) == WHOLE_EDIT)
