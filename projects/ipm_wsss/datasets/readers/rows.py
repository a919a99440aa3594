"""The rows of a CSV file, a workbook or JSON Lines, with every cell as text."""

import csv
import io
import json
import math
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...store.files import read_text

Row = tuple[int, list[str]]  # the line's number, and its cells

DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_MOST_CELLS, _MOST_CELLS_IN_A_SHEET = 20_000_000, 5_000_000
_MOST_MEGABYTES = 100


def table_text(path: Path) -> str:
    text = read_text(path, _MOST_MEGABYTES)
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


def check_size(path: Path, rows: int, columns: int, most: int = _MOST_CELLS) -> None:
    if rows * columns > most:
        raise InputError(
            f"{path} has {rows} rows of up to {columns} columns, which is more than the limit of "
            f"{most // 10**6} million cells."
        )


def csv_rows(text: str, delimiter: str, path: Path) -> Iterator[Row]:
    line = 1
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(_swallowed_rows(cell, delimiter) for cell in cells if "\n" in cell):
                raise csv.Error("a quotation mark is never closed")
            if cells := _trimmed(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}.") from error


def json_rows(path: Path) -> list[Row]:
    """The first row holds the keys."""
    entries = {}
    for line, text in enumerate(table_text(path).split("\n"), 1):
        if not text.strip():
            continue
        try:
            entries[line] = json.loads(text)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            raise InputError(f"{path}, line {line} is not one JSON object: {reason}.") from error
        if not isinstance(entries[line], dict):
            raise InputError(f"{path}, line {line} is not one JSON object.")
    keys = list({key: None for entry in entries.values() for key in entry})
    check_size(path, len(entries), len(keys))
    rows = [(n, _trimmed(_text(entry.get(key)) for key in keys)) for n, entry in entries.items()]
    return [(0, [key.strip() for key in keys]), *rows]


def workbook_rows(path: Path) -> dict[str, list[Row]]:
    """By the name of the sheet. A formula gives the value that was saved with it."""
    book = _workbook(path, values=False)
    for sheet in book.worksheets:
        check_size(path, sheet.max_row, sheet.max_column, _MOST_CELLS_IN_A_SHEET)
    cells = (cell for sheet in book.worksheets for row in sheet.rows for cell in row)
    if formulas := [
        (cell.parent.title, cell.coordinate) for cell in cells if cell.data_type == "f"
    ]:
        book = _workbook(path, values=True)
    for title, place in formulas:
        if book[title][place].value is None and book[title][place].data_type == "n":
            raise InputError(
                f"{path} has no value for the formula in {place} of the sheet {title!r}. "
                "Open it in a spreadsheet program, and save it."
            )
    return {sheet.title: _sheet_rows(sheet) for sheet in book.worksheets}


def _workbook(path: Path, values: bool) -> Any:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and drop-down lists
            if sum(member.file_size for member in archive.infolist()) <= _MOST_MEGABYTES * 10**6:
                return load_workbook(path, data_only=values)
    except Exception as error:  # a damaged workbook fails in any of the parsers below openpyxl
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the workbook {path}: {reason}.") from error
    raise InputError(
        f"{path} unpacks to more than the limit of {_MOST_MEGABYTES} MB. Save it as CSV."
    )


def _sheet_rows(sheet: Any) -> list[Row]:
    grid = [[_text(value) for value in row] for row in sheet.values]
    for merged in sheet.merged_cells.ranges:  # a cell that spans rows holds for each of them
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return [(line, cells) for line, row in enumerate(grid, 1) if (cells := _trimmed(row))]


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    missing = value is None or (isinstance(value, float) and math.isnan(value))
    return "" if missing else str(value)


def _trimmed(cells: Iterable[str]) -> list[str]:
    """Less the spaces around each cell, and the empty cells at the row's end."""
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _swallowed_rows(cell: str, delimiter: str) -> bool:
    return (cell.endswith("\n") or cell.count("\n") > 1) and (
        delimiter in cell.partition("\n")[2] and not cell.endswith(("]", "}"))
    )
