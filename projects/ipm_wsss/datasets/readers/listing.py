"""A Collection as a file, so that every process of a stage sees the same images and tags."""

from collections.abc import Sequence
from pathlib import Path

from ...store.files import read_json, write_json
from ...structures import Collection, Record

LISTING_FILE = "ipm-wsss-images.json"


def is_listing(path: Path) -> bool:
    return path.name == LISTING_FILE


def write_listing(
    folder: Path, classes: Sequence[str], training: Sequence[Record], held_out: Sequence[Record]
) -> Path:
    rows = [
        [(r.id, str(r.image.absolute()), r.tags) for r in part] for part in (training, held_out)
    ]
    write_json(folder / LISTING_FILE, dict(classes=classes, records=rows))
    return folder / LISTING_FILE


def read_listing(path: Path) -> Collection:
    content = read_json(path)
    training, held_out = (
        [Record(name, Path(image), tuple(tags)) for name, image, tags in rows]
        for rows in content["records"]
    )
    return Collection(path.parent, tuple(content["classes"]), training, held_out)
