"""Corrections as a folder of PNGs: whole masks, scribbles or clicks."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..errors import InputError, some
from ..geometry.regions import values_in
from ..store.corrections import Given, check_marks
from ..store.files import is_run, visible_files
from ..store.images import has_image_suffix
from ..store.masks import read_painted_marks
from ..store.run import CORRECTIONS, MASKS
from ..store.seal import is_unedited
from ..structures import IGNORE, Collection, Size
from .names import ImageNames


def read_pngs(
    folder: Path, run: Path, names: ImageNames, collection: Collection, sizes: Mapping[str, Size]
) -> Given:
    if is_run(folder):
        raise InputError(f"{folder} is a run. Its corrections are in {folder / CORRECTIONS}.")
    if folder.resolve() == (run / MASKS).resolve():
        raise InputError(f"Leave out --corrections: the run finds the edits in {folder} itself.")
    files = visible_files(folder)
    if not (pngs := [file for file in files if file.lower().endswith(".png")]):
        tables = [folder / file for file in files if file.lower().endswith(".json")]
        hint = f" For COCO's JSON, give the file: --corrections {tables[0]}" if tables else ""
        raise InputError(f"--corrections {folder} holds no PNG.{hint}")
    given, black_and_white, unedited = {}, [], {}
    for file in pngs:
        if (name := names.find(file)) is None:
            continue
        try:
            marks = read_painted_marks(folder / file)
            check_marks(marks, folder / file, sizes[name], collection)
        except InputError as error:
            names.problems.append(str(error))
            continue
        if is_unedited(folder / file):
            unedited[name] = file
        if values := values_in(marks):
            given[name] = Given.encoded(marks)
        if values == [0] and 0 < np.count_nonzero(marks == IGNORE) < marks.size / 2:
            black_and_white.append(file)
    names.check()

    notes = []
    if unedited and given.keys() - unedited.keys():  # a copy of all masks, with a few mended
        given = {name: marks for name, marks in given.items() if name not in unedited}
        notes.append(f"Nobody edited these, so they are not used: {some([*unedited.values()])}.")
    if others := [file for file in sorted({*files} - {*pngs}) if has_image_suffix(file)]:
        notes.append(f"These in {folder} are no PNGs, and are not used: {some(others)}.")
    if black_and_white:
        notes.append(
            f"These mark only background, because white means unmarked: {some(black_and_white)}. "
            "To mark an object, give it its class's value."
        )
    return Given(given, notes=notes)
