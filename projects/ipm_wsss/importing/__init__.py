"""`run --corrections`: reads and checks what a person marked elsewhere. It writes nothing."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, some
from ..store.corrections import Given
from ..structures import Collection, Size
from .coco import read_outlines
from .edits import edits_in
from .names import ImageNames
from .pngs import read_pngs


def read_given(
    path: Path | None,
    run: Path,
    collection: Collection,
    sizes: Mapping[str, Size],
    photos: Mapping[str, str],
) -> Given:
    """`path` is a folder of PNGs or COCO's JSON. `photos` are digests by id."""
    if path is None:
        return Given()
    if not path.exists():
        raise InputError(f"--corrections {path} does not exist.")
    names = ImageNames(collection, path)
    if path.is_dir():
        given = read_pngs(path, run, names, collection, sizes)
    elif path.suffix.lower() == ".json":
        returned, notes = read_outlines(path, names, collection, sizes)
        given = edits_in(returned, run, collection, sizes, photos)
        given = replace(given, notes=[*notes, *given.notes])
    else:
        hint = " Unpack it first." * (path.suffix.lower() == ".zip")
        raise InputError(
            f"--corrections takes a folder of PNGs or COCO's .json, and {path} is neither.{hint}"
        )
    notes = [*names.notes(), *given.notes]
    if path.is_dir() and path.resolve().is_relative_to(collection.image_folder.resolve()):
        notes.append(f"Move {path} away afterwards, or the next run takes its files for photos.")
    summary = f"{path} changes nothing."
    if given.marks:
        summary = f"{path} corrects {len(given.marks)} image(s): {some([*given.marks])}."
    return replace(given, notes=[summary, *notes])
