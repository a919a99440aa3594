"""Tags that a person added or took away. They are kept in the run, and win over the table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import StrictBool, TypeAdapter

from ..errors import some
from ..structures import Collection
from .classes import name_key
from .files import read_json, reading, write_json

MENDED_TAGS_FILE = "mended_tags.json"

# By image id and class name: whether the image has that tag. Its other tags follow the table.
Mends = dict[str, dict[str, bool]]


def read_mends(run: Path) -> Mends:
    path = run / MENDED_TAGS_FILE
    if not path.exists():
        return {}
    with reading(path, "Mend it, or move it out of the run."):
        return TypeAdapter(dict[str, dict[str, StrictBool]]).validate_python(read_json(path))


def write_mends(run: Path, mends: Mends) -> None:
    write_json(run / MENDED_TAGS_FILE, {name: mend for name, mend in mends.items() if mend})


def mended(
    tags: Sequence[int], mend: Mapping[str, bool], values: Mapping[str, int]
) -> tuple[int, ...]:
    """`values` is from `values_by_key`."""
    present = dict.fromkeys(tags, True)
    present |= {values[name_key(n)]: has for n, has in mend.items() if name_key(n) in values}
    return tuple(sorted(value for value, has in present.items() if has))


def values_by_key(classes: Sequence[str]) -> dict[str, int]:
    return {name_key(name): value for value, name in enumerate(classes) if value}


def with_mended_tags(table: Collection, run: Path) -> Collection:
    """With notes that name the mended images, and the mends that fit no image or no class."""
    mends, values, file = read_mends(run), values_by_key(table.classes), run / MENDED_TAGS_FILE
    training = [
        replace(r, tags=mended(r.tags, mends[r.id], values)) if r.id in mends else r
        for r in table.training
    ]
    notes = []
    if changed := [a.id for a, b in zip(table.training, training, strict=True) if a != b]:
        notes.append(f"The tags of {some(changed)} were mended in {file}, which wins over yours.")
    strays = {name for mend in mends.values() for name in mend if name_key(name) not in values}
    if strays := strays | mends.keys() - {record.id for record in training}:
        notes.append(f"Not used from {file}: no image or class is named {some(sorted(strays))}.")
    return replace(table, training=training, notes=table.notes + notes)
