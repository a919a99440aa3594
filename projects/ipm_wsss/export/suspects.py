"""The masks that `suspects.csv`, or a prediction's confidence, gives cause to leave out."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from ..datasets.readers.rows import DELIMITERS, csv_rows, table_text
from ..errors import InputError, some
from ..store.classes import name_key
from ..store.predictions import Prediction
from ..store.tables import as_cell
from ..structures import Record
from .selection import Selection

_COLUMNS = {"image", "confidence", "reasons"}
_UNSURE = 0.9  # of a prediction


def unsure_among(predictions: Sequence[Prediction], selection: Selection) -> set[str]:
    least = max(selection.min_confidence or 0, _UNSURE * selection.skip_suspects)
    return {each.id for each in predictions if each.confidence < least}


def suspects_in(
    table: Path, records: Sequence[Record], selection: Selection
) -> tuple[set[str], list[str]]:
    """Their ids, and notes. An image whose row was deleted is no suspect."""
    names = {record.id + record.image.suffix: record.id for record in records}
    ids = {name_key(spelt): names[name] for name in names for spelt in (name, as_cell(name))}
    ids |= names
    found = {
        row["image"]: ids.get(row["image"]) or ids.get(name_key(row["image"]))
        for line, row in _rows(table)
        if _is_suspect(row, selection, f"{table}, line {line}")
    }
    strangers = [repr(name) for name in found if not found[name]]
    note = f"No mask belongs to these suspects in {table}: {some(strangers)}."
    return {*filter(None, found.values())}, [note] * bool(strangers)


def _is_suspect(row: Mapping[str, str], selection: Selection, place: str) -> bool:
    if selection.skip_suspects and row["reasons"]:
        return True
    least = selection.min_confidence or 0
    return least > 0 and _confidence(row["confidence"], place) < least


def _confidence(cell: str, place: str) -> float:
    try:
        if 0 <= (confidence := float(cell.replace(",", "."))) <= 1:
            return confidence
    except ValueError:
        pass
    raise InputError(f"{place}: the confidence must be from 0 to 1, not {cell!r}.")


def _rows(table: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """A spreadsheet may have saved it with another delimiter, or with a title above it."""
    text = table_text(table)
    for delimiter in (each for each in DELIMITERS if each in text):
        rows = csv_rows(text, delimiter, table)
        headings = ([*map(name_key, cells)] for _, cells in rows)
        if header := next((each for each in headings if {*each} >= _COLUMNS), None):
            return ((line, dict(zip_longest(header, cells, fillvalue=""))) for line, cells in rows)
    raise InputError(f"{table} has no columns `image`, `confidence` and `reasons`.")
