"""Finds the table in a file: its delimiter or its sheet, its header, and so its columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path

from ...errors import InputError, some, unknown
from ...store.classes import name_key
from ...store.images import has_image_suffix
from .flags import flag, unclear_flags
from .index import ImageIndex
from .options import ReadOptions
from .rows import DELIMITERS, Row, check_size, csv_rows, json_rows, table_text, workbook_rows

SAMPLED_ROWS = 500
IMAGE_HEADING = re.compile(
    r"(image|img|photo|picture|file)s?[ _-]?(file)?[ _-]?(name|path|id|index|no|number)?|"
    r"fname|path",
    re.I,
)
TAG_HEADING = re.compile(
    r"(tags?|labels?|class(es)?|categor(y|ies)|keywords?|choices?)"
    r"[ _-]?(names?|(?P<id>ids?)|(?P<number>\d+))?",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    heading: str  # may be empty
    cells: tuple[str, ...]

    def __str__(self) -> str:
        return repr(self.heading) if self.heading else f"column {self.place + 1}"

    @property
    def with_example(self) -> str:
        return f"{self} (such as {next(iter(self.texts), '')[:60]!r})"

    @cached_property
    def texts(self) -> Counter[str]:
        """What the cells that are not empty hold."""
        return Counter(filter(None, self.cells))

    @cached_property
    def holds_numbers(self) -> bool:
        return bool(self.texts) and not any(re.search(r"[^\W\d_]", text) for text in self.texts)

    @cached_property
    def holds_flags(self) -> bool:
        """Mostly, so that a slip in one cell is reported and not taken for a tag."""
        flags = sum(count for text, count in self.texts.items() if flag(text) is not None)
        return 2 * flags >= self.texts.total()


@dataclass(frozen=True)
class Sheet:
    path: Path
    layout: str  # in words, for the user
    lines: list[int]
    columns: list[Column]
    headed: int  # how many columns the header spans; 0 if there is none

    def column(self, heading: str) -> Column:
        found = [column for column in self.columns if name_key(column.heading) == name_key(heading)]
        if not self.headed:
            raise InputError(f"{self.path} has no header, so no column {heading!r}. Add a header.")
        if not found:
            raise unknown("column", heading, filter(None, (c.heading for c in self.columns)))
        if len(found) > 1:
            raise InputError(f"{self.path} has several columns {heading!r}. Rename all but one.")
        return found[0]

    def flags(self, columns: list[Column], remedy: str) -> list[list[bool]]:
        """What each cell of each column says."""
        texts = {text for column in columns for text in {*column.cells}}
        if unclear := unclear_flags(texts):
            raise InputError.listing(
                [
                    f"{self.where(column, text)} {unclear[text]}. "
                    f"Write 1 for present and 0 for absent{remedy}."
                    for column in columns
                    for text in [text for text in column.texts if text in unclear][:3]
                ]
            )
        yes = {*filter(flag, texts)}
        return [[text in yes for text in column.cells] for column in columns]

    def where(self, column: Column, text: str) -> str:
        """The first cell that holds `text`, for a message."""
        line = self.lines[column.cells.index(text)]
        under = f" under {column}" if column.heading else ""
        return f"{self.path}, line {line}: {text[:100]!r}{under}"


def read_sheet(path: Path, index: ImageIndex, options: ReadOptions) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook of another kind. Save it as .xlsx or CSV (UTF-8).")
    if suffix in (".jsonl", ".ndjson"):
        (_, keys), *rows = json_rows(path)
        _first_images(rows, index, path)
        return _sheet(path, "JSON Lines", keys, rows)
    layout, rows = (_workbook if suffix in (".xlsx", ".xlsm") else _delimited)(path, index)
    start = _header_place(rows, *_first_images(rows, index, path), options)
    if start < 0:
        return _sheet(path, f"{layout}, with no header", [], rows)
    line, header = rows[start]
    above = " and the lines above it left out" if start else ""
    folded = [heading.casefold() for heading in header]
    body = [row for row in rows[start + 1 :] if [c.casefold() for c in row[1]] != folded]  # joined
    if all(_has_row_name(cells, header) for _, cells in body):
        header = ["", *header]  # R writes no heading above its row names
    return _sheet(path, f"{layout}, with the header on line {line}{above}", header, body)


def _has_row_name(cells: list[str], header: list[str]) -> bool:
    return len(cells) == len(header) + 1 and cells[0].isdecimal() and has_image_suffix(cells[1])


def _sheet(path: Path, layout: str, header: list[str], rows: list[Row]) -> Sheet:
    check_size(path, len(rows), max((len(cells) for _, cells in rows), default=0))
    upright = zip_longest(header, *(cells for _, cells in rows), fillvalue="")
    columns = [Column(place, cells[0], cells[1:]) for place, cells in enumerate(upright)]
    return Sheet(path, layout, [line for line, _ in rows], columns, len(header))


def _workbook(path: Path, index: ImageIndex) -> tuple[str, list[Row]]:
    sheets = workbook_rows(path)
    names = [name for name, rows in sheets.items() if _best_column(rows, index)[0][0]]
    if len(names) > 1:
        raise InputError(
            f"The sheets {some([*map(repr, names)])} of {path} all name images. "
            "Put all rows on one sheet, or save the one with the tags as a file of its own."
        )
    if not names:
        raise _no_images(path, index)
    others = [repr(name) for name, rows in sheets.items() if rows and name != names[0]]
    left_out = f" (leaving out {some(others)})" if others else ""
    return f"the sheet {names[0]!r}{left_out}", sheets[names[0]]


def _delimited(path: Path, index: ImageIndex) -> tuple[str, list[Row]]:
    """The right delimiter is the one under which a column names the most images."""
    text = table_text(path)

    def fit(delimiter: str) -> tuple[int, bool, int]:
        rows: list[Row] = []
        with suppress(InputError):  # under the right delimiter, reading all rows reports it
            rows.extend(islice(csv_rows(text, delimiter, path), SAMPLED_ROWS))
        return _best_column(rows, index)[0]

    # Where no row can be read, the header's own delimiter leads to the message that says why.
    delimiter = max(DELIMITERS, key=lambda each: (fit(each), each in text.partition("\n")[0]))
    if not fit(delimiter)[0] and fit(" ")[0]:
        raise InputError(
            f"The columns of {path} are separated by spaces. Separate them by commas or tabs, "
            "with a heading above each, such as `image` above the images' names."
        )
    return f"columns separated by {DELIMITERS[delimiter]}", list(csv_rows(text, delimiter, path))


def _best_column(rows: Iterable[Row], index: ImageIndex) -> tuple[tuple[int, bool, int], int]:
    """How well the best column names images, and its place."""
    columns = defaultdict(set)
    for _, cells in islice(rows, SAMPLED_ROWS):
        for place, text in enumerate(cells):
            columns[place].add(text)

    def fit(texts: set[str]) -> tuple[int, bool, int]:
        named = {text: files[0] for text in texts if (files := index.candidates(text))}
        marked = any(has_image_suffix(text) or IMAGE_HEADING.fullmatch(text) for text in texts)
        # Under a wrong delimiter, a whole row can pass for a path with a long prefix.
        return len({*named.values()}), marked and bool(named), -sum(map(len, named))

    fits = ((fit(texts), place) for place, texts in columns.items())
    return max(fits, key=lambda pair: pair[0], default=((0, False, 0), 0))


def _first_images(rows: list[Row], index: ImageIndex, path: Path) -> tuple[int, int]:
    """The first row and the column in which images are named."""
    place = _best_column(rows, index)[1]
    for number, (_, cells) in enumerate(rows):
        text = _cell(cells, place)
        if index.candidates(text) and not IMAGE_HEADING.fullmatch(text):
            return number, place
    raise _no_images(path, index)


def _no_images(path: Path, index: ImageIndex) -> InputError:
    return InputError(
        f"No cell of {path} names an image in {index.folder}, such as {index.files[0]!r}."
    )


def _header_place(rows: list[Row], first: int, place: int, options: ReadOptions) -> int:
    """A row above `first` is a title, the header, or one whose image is missing. -1: no header."""
    given = {name_key(name) for name in (options.image_column, *options.tag_columns) if name}
    above = {n: rows[n][1] for n in range(first) if not has_image_suffix(_cell(rows[n][1], place))}
    for number, cells in reversed(above.items()):
        known = any(TAG_HEADING.fullmatch(cell) or name_key(cell) in given for cell in cells)
        if IMAGE_HEADING.fullmatch(_cell(cells, place)) or (known and _cell(cells, place)):
            return number
    wide = [number for number, cells in above.items() if len(cells) > 1]
    if has_image_suffix(_cell(rows[first][1], place)):
        return max(wide, default=-1)
    below = {cell for _, cells in rows[first:SAMPLED_ROWS] for cell in cells if cell}
    return next((n for n in wide if not below.issuperset(above[n][place + 1 :] or [""])), -1)


def _cell(cells: list[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""
