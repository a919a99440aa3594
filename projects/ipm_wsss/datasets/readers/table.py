"""A table with one row an image, one row a tag, or one column of flags a class."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ...errors import InputError, some
from ...store.classes import name_key
from .cells import Cells, doubts, split_cells
from .columns import Roles, assign_roles
from .flags import flag
from .image_column import find_image_column
from .index import ImageIndex
from .options import ReadOptions, as_typed
from .presence import present_tags
from .sheet import TAG_HEADING, Column, Sheet, read_sheet
from .splits import holds_out
from .tagging import Tagging

_SENTENCE_WORDS, _SENTENCE_WORDS_UNDER_TAGS = 3, 5
_BITS = re.compile(r"[01]+")
_DECIMAL_COMMA = re.compile(r"0,\d+|[01](,0+)?")


def read_table(
    path: Path, index: ImageIndex, options: ReadOptions, classes: Collection[str]
) -> Tagging:
    """`classes` are the keys of the names in `classes.txt`."""
    sheet = read_sheet(path, index, options)
    images = find_image_column(sheet, index, options)
    roles = assign_roles(sheet, images, options.tag_columns)
    cells = _read_names(sheet, images, roles, options, classes)
    tags: list[list[str]] = [[] for _ in sheet.lines]
    for column in roles.names:
        for row, text in zip(tags, column.cells, strict=True):
            row += cells.names.get(text, ())
    if roles.names:
        tags = present_tags(sheet, images, roles, tags, chosen=bool(options.tag_columns))
    remedy = "" if options.tag_columns else ", or name the classes' columns with --tag-column"
    for column, said in zip(roles.flags, sheet.flags(roles.flags, remedy), strict=True):
        for row, yes in zip(tags, said, strict=True):
            row += [column.heading] * yes

    tagging = Tagging(path, declared=[column.heading for column in roles.flags])
    held_out = _read_split(sheet, roles.split, roles) if roles.split else [False] * len(tags)
    sides: dict[str, bool] = {}
    for line, name, row, held in zip(sheet.lines, images.cells, tags, held_out, strict=True):
        try:
            file = index.find(name)
            if sides.setdefault(file, held) != held:
                raise InputError(f"{name!r} is in another split on an earlier line.")
            tagging.add(file, row)
        except InputError as error:
            tagging.problems.append(f"{path}, line {line}: {error}")
    tagging.held_out = [file for file, held in sides.items() if held]
    tagging.reading = _describe(sheet, images, roles, cells)
    tagging.note_left_out(index, f"have no row in {path}")
    if roles.left_out:
        tagging.notes.append(f"Columns of {path} that are left out: {_listed(roles.left_out)}.")
    return tagging


def _read_names(
    sheet: Sheet, images: Column, roles: Roles, options: ReadOptions, classes: Collection[str]
) -> Cells:
    columns = {text: column for column in reversed(roles.names) for text in column.texts}
    rows = {*zip(images.cells, *(column.cells for column in roles.names), strict=True)}
    settings = (options.tag_separator, len(rows) > len({*images.cells}), classes)
    cells = split_cells(columns, *settings)
    uses: Counter[str] = Counter()
    for text, names in cells.names.items():
        uses.update(dict.fromkeys(names, columns[text].texts[text]))
    headings = [column.heading.casefold() for column in roles.names]
    headed = all(map(TAG_HEADING.fullmatch, headings))
    if any(name_key(name) not in classes for name in uses):
        first = next(text for text in columns if cells.names[text])
        if reason := _why_no_names(uses, cells, options, headed):
            raise InputError(f"{sheet.where(columns[first], first)}{reason}")
    singular = headed and not any(re.search(r"(?<!s)s\b", heading) for heading in headings)
    if doubt := next(doubts(cells, *settings, singular), None):
        text, reason = doubt
        raise InputError(f"{sheet.where(columns[text], text)} {reason}")
    return cells


def _why_no_names(
    uses: Counter[str], cells: Cells, options: ReadOptions, headed: bool
) -> str | None:
    """Flags, scores and captions can stand where names do. `uses` counts each name's cells."""
    bits = all(map(_BITS.fullmatch, uses)) and any(name.startswith("0") for name in uses)
    scores = "," in cells.separators and all(map(_DECIMAL_COMMA.fullmatch, cells.names))
    if bits or scores or all(flag(name) is not None for name in uses):
        single = len(uses) < 3 and not (cells.lists or cells.separators)
        absent = [name for name in uses if single and flag(name) is False]
        if not {*map(name_key, absent)} & {*map(name_key, options.background)}:
            option = f", or give {as_typed('--background', *absent)}" if absent else ""
            return (
                ": the tags are all 0 or 1, yes or no, or scores, and name no class. Give each "
                "class a column of 1 and 0 with its name as the heading, or write the names in "
                f"the cells{option}."
            )
    words = sum(not word.isdecimal() for name in uses for word in name.split())
    seldom_repeated = 2 * len(uses) > uses.total() > 1
    many = _SENTENCE_WORDS_UNDER_TAGS if headed else _SENTENCE_WORDS
    if words >= many * len(uses) and seldom_repeated and not options.tag_separator:
        return (
            " reads like a sentence. Write the classes' names in a column headed `tags`. If these "
            "are names, say what separates one from the next, as with "
            f"{as_typed('--tag-separator', ';')} or {as_typed('--tag-separator', ' ')}."
        )
    return None


def _read_split(sheet: Sheet, column: Column, roles: Roles) -> list[bool]:
    sides = {text: holds_out(text) for text in dict.fromkeys(column.cells)}
    for text, side in sides.items():
        if side is None:
            headings = [each.heading for each in (column, *roles.names, *roles.flags)]
            option = as_typed("--tag-column", *filter(None, headings))
            raise InputError(
                f"{sheet.where(column, text)} names no split. Write train, val or test in every "
                f"row, or remove the column. If it holds tags, give {option}."
            )
    if all(sides.values()):
        raise InputError(
            f"{column.with_example} in {sheet.path} holds every image out. Remove the column to "
            "make masks for them."
        )
    return [bool(sides[text]) for text in column.cells]


def _describe(sheet: Sheet, images: Column, roles: Roles, cells: Cells) -> list[str]:
    lines = [f"Table: {sheet.layout}", f"Images: {images}"]
    if roles.names:
        ways = [f"separated by {each!r}" for each in cells.separators]
        ways += ["in lists"] * bool(cells.lists)
        lines.append(f"Tags: {_listed(roles.names)}, {' or '.join(ways) or 'one in a cell'}")
    if roles.flags:
        lines.append(f"Tags: the headings {_listed(roles.flags)}, where a cell says present")
    if roles.presence:
        lines.append(f"Present or absent: {roles.presence}")
    if roles.split:
        lines.append(f"Split: {roles.split}")
    return lines


def _listed(columns: list[Column]) -> str:
    return some([*map(str, columns)], 20)
