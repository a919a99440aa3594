"""The outlines that left a run as COCO's JSON or came back so. An edit is told by comparing."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..geometry.outlines import Outline
from .files import SCRATCH_SUFFIX, is_run, reading
from .shelf import RECORDS

_FOLDER = Path(RECORDS, "outlines")
_REMEDY = "Delete it. Outlines that come back are then compared with today's masks."


class Sheet(NamedTuple):
    """One image in one file."""

    id: str
    photo: str  # its digest, by which a photo that was predicted is known once it is in the run
    outlines: list[Outline]
    is_corrected: bool  # whether they came back, and were taken as a correction


@contextmanager
def recording(run: Path, warn: Callable[[str], None]) -> Iterator[Callable[..., None]]:
    """A function that takes a Sheet's fields. The file is named for its content, so none is
    there twice. A run that is gone or read-only can still be exported, with a warning."""
    folder, content = run / _FOLDER, hashlib.sha256()
    scratch = folder / f".{os.urandom(8).hex()}{SCRATCH_SUFFIX}"
    try:
        if not is_run(run):
            raise FileNotFoundError
        folder.mkdir(parents=True, exist_ok=True)
        file = scratch.open("wb")
    except OSError:
        warn(
            f"Cannot record these outlines in the run {run}. `run --corrections` will compare "
            "them with the masks that the run has by then."
        )
        yield lambda *fields: None
        return

    def add(name: str, photo: str, outlines: Sequence[Outline], is_corrected: bool = False) -> None:
        rows = [(o.value, o.polygon.ravel().tolist(), round(o.tolerance, 2)) for o in outlines]
        line = f"{json.dumps([name, photo, rows, is_corrected], separators=(',', ':'))}\n".encode()
        content.update(line)
        file.write(line)

    try:
        with file:
            yield add
        scratch.replace(folder / f"{content.hexdigest()[:16]}.jsonl")
    finally:
        scratch.unlink(missing_ok=True)


def recorded_files(run: Path) -> list[Path]:
    """The newest first."""
    return sorted((run / _FOLDER).glob("*.jsonl"), key=lambda file: -file.stat().st_mtime_ns)


def sheets_in(file: Path) -> Iterator[Sheet]:
    with reading(file, _REMEDY), file.open("rb") as lines:
        for name, photo, rows, is_corrected in map(json.loads, lines):
            outlines = [
                Outline(value, np.array(corners, np.float32).reshape(-1, 2), tolerance)
                for value, corners, tolerance in rows
            ]
            yield Sheet(name, photo, outlines, is_corrected)
