"""The tables that we write for spreadsheets, in which a user's text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([as_cell(c) if isinstance(c, str) else c for c in r] for r in rows)
    return "\ufeff" + text.getvalue()  # without this mark, Excel misreads accents


def as_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
