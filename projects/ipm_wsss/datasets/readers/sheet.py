"""Finds the delimiter, the image column and the header of a CSV or TSV file."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...store.files import read_text
from ...store.images import IMAGE_SUFFIXES
from .index import ImageIndex

Row = tuple[int, list[str]]  # the line's number, and its cells

_DELIMITERS = "\t,;"
_SAMPLED_ROWS = 500
_IMAGE_HEADING = re.compile(
    r"(image|img|photo|picture|file)s?[ _-]?(file)?[ _-]?(name|path|id)?|(f?name|path|id)", re.I
)


@dataclass(frozen=True)
class Sheet:
    header: list[str]  # empty if there is none
    rows: list[Row]
    image_column: int


def read_sheet(path: Path, index: ImageIndex) -> Sheet:
    """The right delimiter and column are those under which the most cells name an image."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook. Save its sheet as CSV (UTF-8).")
    text = read_text(path)
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    found, delimiter, column = max(
        (
            (count, delimiter, column)
            for delimiter in _DELIMITERS
            for column, count in enumerate(_images_by_column(text, delimiter, index))
        ),
        key=lambda choice: choice[0],
        default=((0, False), "", 0),
    )
    if not found[0]:
        raise InputError(
            f"No cell of {path} names an image in {index.folder}, such as {index.files[0]!r}."
        )
    rows = _rows(text, delimiter, path)
    first = next(n for n, (_, cells) in enumerate(rows) if index.candidates(cell(cells, column)))
    header, start = _header(rows[: first + 1], column)
    folded = [heading.casefold() for heading in header]
    body = [row for row in rows[start:] if [c.casefold() for c in row[1]] != folded]  # joined files
    return Sheet(header, body, column)


def cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _images_by_column(text: str, delimiter: str, index: ImageIndex) -> list[tuple[int, bool]]:
    """How many different images each column names, and whether its heading says so too."""
    names: list[set[str]] = []
    try:
        for _, cells in zip(range(_SAMPLED_ROWS), _reader(text, delimiter), strict=False):
            names += [set() for _ in cells[len(names) :]]
            for column, content in zip(names, cells, strict=False):
                column.add(content.strip())
    except csv.Error:
        pass  # under the right delimiter, reading the rows reports it
    return [
        (
            len({file for name in column for file in index.candidates(name)[:1]}),
            any(_has_image_suffix(name) or _IMAGE_HEADING.fullmatch(name) for name in column),
        )
        for column in names
    ]


def _rows(text: str, delimiter: str, path: Path) -> list[Row]:
    """Less empty rows, and empty cells at a row's end."""
    rows, line, reader = [], 1, _reader(text, delimiter)
    try:
        for cells in reader:
            if any(_swallowed_rows(content, delimiter) for content in cells):
                raise csv.Error("a quotation mark is never closed")
            cells = [content.strip() for content in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}.") from error
    return rows


def _swallowed_rows(content: str, delimiter: str) -> bool:
    return (
        "\n" in content
        and (content.endswith("\n") or content.count("\n") > 1)
        and delimiter in content.partition("\n")[2]
    )


def _header(rows: list[Row], column: int) -> tuple[list[str], int]:
    """The header and the place of the first row after it, among `rows` up to the first image's."""
    above = range(len(rows) - 2, -1, -1)
    named = (n for n in above if _IMAGE_HEADING.fullmatch(cell(rows[n][1], column)))
    missing_file = [_has_image_suffix(cell(cells, column)) for _, cells in rows]
    wide = (n for n in above if len(rows[n][1]) > 1 and not missing_file[n])
    place = next(named, next(wide, None))
    if place is None:
        return [], next((n for n, missing in enumerate(missing_file) if missing), len(rows) - 1)
    return rows[place][1], place + 1


def _has_image_suffix(name: str) -> bool:
    return name.lower().endswith(tuple(IMAGE_SUFFIXES))
