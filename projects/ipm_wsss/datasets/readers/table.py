"""A table with one row an image, one row a tag, or one 0/1 column a class."""

import re
from collections import Counter
from pathlib import Path

from ...errors import InputError, some
from ...store.classes import name_key
from .index import ImageIndex
from .sheet import Sheet, cell, read_sheet
from .tagging import Tagging

_TAG_HEADING = re.compile(
    r"(tags?|labels?|class(es)?|categor(y|ies)|keywords?)[ _-]?(names?|\d+)?", re.I
)
_YES = re.compile(r"1([.,]0*)?(e\+0+)?|true|yes|y|x", re.I)
_NO = re.compile(r"(0([.,]0*)?(e\+0+)?|false|no|n|-)?", re.I)
_NOTE_HEADING = re.compile(r"(note|remark|comment|description)s?|unnamed: \d+", re.I)
_SEPARATOR = re.compile(r"[;|\n]")


def read_table(path: Path, index: ImageIndex) -> Tagging:
    sheet, tagging = read_sheet(path, index), Tagging(path)
    headings = {
        column: heading
        for column, heading in enumerate(sheet.header)
        if heading and column != sheet.image_column and not _is_note(sheet, column)
    }
    tag_columns = [column for column in headings if _TAG_HEADING.fullmatch(headings[column])]
    flag_columns = [column for column in headings if _holds_flags(sheet, column)]
    if headings and len(flag_columns) == len(headings) > len(tag_columns):
        names = _flagged_names(sheet, headings, tagging)
    elif tag_columns or len(headings) < 2:
        names = _listed_names(sheet, tag_columns or list(headings), path)
    elif flag_columns:
        names = _flagged_names(sheet, headings, tagging)  # reports the cells that are no flags
    else:
        raise InputError(
            f"Which of the columns of {path} ({some(list(headings.values()))}) holds the tags? "
            "Name that one `tags`."
        )
    for (line, cells), tags in zip(sheet.rows, names, strict=True):
        with tagging.collecting(f"{path}, line {line}: "):
            tagging.add(index.find(cell(cells, sheet.image_column)), tags)
    tagging.note_left_out(index, f"have no row in {path}")
    return tagging


def _is_flag(content: str) -> bool:
    return bool(_YES.fullmatch(content) or _NO.fullmatch(content))


def _holds_flags(sheet: Sheet, column: int) -> bool:
    """Mostly, so that a slip in one cell is reported and not taken for a tag."""
    counts = Counter(cell(cells, column) for _, cells in sheet.rows)
    del counts[""]
    return (
        2 * sum(count for content, count in counts.items() if _is_flag(content)) >= counts.total()
    )


def _is_note(sheet: Sheet, column: int) -> bool:
    contents = (cell(cells, column) for _, cells in sheet.rows)
    return bool(_NOTE_HEADING.fullmatch(sheet.header[column])) and not all(map(_is_flag, contents))


def _flagged_names(sheet: Sheet, headings: dict[int, str], tagging: Tagging) -> list[list[str]]:
    tagging.declared = list(headings.values())
    names: list[list[str]] = [[] for _ in sheet.rows]
    width = max(len(cells) for _, cells in sheet.rows)
    for column in sorted({*headings, *range(sheet.image_column + 1, width)}):
        contents = [cell(cells, column) for _, cells in sheet.rows]
        heading = headings.get(column)
        if not heading and cell(sheet.header, column):  # a column of notes
            continue
        wrong = {c for c in {*contents} if not _is_flag(c) or (c and not heading)}
        if wrong:
            line, content = next(
                (r[0], c) for r, c in zip(sheet.rows, contents, strict=True) if c in wrong
            )
            where = f"under {heading!r} is neither 0 nor 1" if heading else "has no heading"
            tagging.problems.append(
                f"{tagging.source}, line {line}: {content!r} {where}. "
                "A column of tag names must be headed `tags`."
            )
        elif heading:
            yes = {*filter(_YES.fullmatch, {*contents})}
            for row, content in zip(names, contents, strict=True):
                row += [heading] * (content in yes)
    return names


def _listed_names(sheet: Sheet, columns: list[int], path: Path) -> list[list[str]]:
    """Cells past the header's end are tags too, where the tags come last: `a.jpg,dog,sofa`."""
    width = max(len(sheet.header), sheet.image_column + 1)
    runs_on = not columns or columns[-1] == width - 1
    texts = []
    for line, cells in sheet.rows:
        if len(cells) > width and not runs_on:
            raise InputError(f"{path}, line {line} has more cells than the header. Quote the tags.")
        before = [] if sheet.header or len(cells) > width else cells[: sheet.image_column]
        texts.append([*before, *(cell(cells, column) for column in columns), *cells[width:]])
    distinct = {text for row in texts for text in row}
    if distinct - {""} and all(map(_is_flag, distinct)):
        raise InputError(
            f"The tags in {path} are all 0 or 1. Give each class a column with its name as the "
            "heading, or write the classes' names in the cells."
        )
    rows_an_image = Counter(cell(cells, sheet.image_column) for _, cells in sheet.rows)
    split = _split_cells(distinct, one_row_a_tag=max(rows_an_image.values()) > 1)
    return [[name for text in row for name in split[text]] for row in texts]


def _split_cells(texts: set[str], one_row_a_tag: bool) -> dict[str, list[str]]:
    """A comma parts tags too, unless the table has another way and it looks like part of a name."""
    pieces = {text: _SEPARATOR.split(_without_list_syntax(text)) for text in texts}
    other_way = one_row_a_tag or any(len(parts) > 1 for parts in pieces.values())
    plain = {name_key(piece) for parts in pieces.values() for piece in parts if "," not in piece}

    def at_commas(piece: str) -> list[str]:
        parts = piece.split(",")
        return (
            parts
            if not other_way or any(name_key(p) in plain for p in parts if p.strip())
            else [piece]
        )

    return {text: [name for piece in pieces[text] for name in at_commas(piece)] for text in texts}


def _without_list_syntax(text: str) -> str:
    """pandas saves a list of tags as `['dog', 'sofa']`."""
    if not re.fullmatch(r"""\[\s*(['"].*['"])?\s*\]""", text):
        return text
    return ";".join(name for _, name in re.findall(r"""(['"])(.*?)\1""", text))
