"""Many renames as one step: they are listed first, so whoever comes next can finish them."""

import os
from collections.abc import Sequence
from pathlib import Path

from .files import read_json, reading, write_json

JOURNAL_FILE = ".journal.json"

Move = tuple[Path, Path]


def commit(root: Path, moves: Sequence[Move], overwrites: Sequence[Move]) -> None:
    """`moves` go in order, each to a free place. `overwrites` then replace their targets."""
    steps = [
        (source.relative_to(root).as_posix(), target.relative_to(root).as_posix(), overwrite)
        for pairs, overwrite in ((moves, False), (overwrites, True))
        for source, target in pairs
    ]
    write_json(root / JOURNAL_FILE, steps)
    finish(root)


def finish(root: Path) -> None:
    """A step that is done has lost its source, or has its target taken, so none is done twice."""
    journal = root / JOURNAL_FILE
    if not journal.exists():
        return
    with reading(journal):
        steps = [(_within(root, a), _within(root, b), flag) for a, b, flag in read_json(journal)]
    for source, target, overwrite in steps:
        if os.path.lexists(source) and (overwrite or not os.path.lexists(target)):
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
    journal.unlink()


def _within(root: Path, name: str) -> Path:
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError(f"{name} is outside the folder")
    return root / name
