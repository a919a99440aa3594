"""A table with one row an image, one row a tag, or one column of flags a class."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from ...errors import InputError, some
from ...store.classes import name_key
from .cells import Cells, doubts, split_cells
from .columns import ABSENCE_HEADING, Roles, assign_roles
from .flags import flag, unclear_flags
from .image_column import find_image_column
from .index import ImageIndex
from .options import ReadOptions, as_typed
from .sheet import Column, Sheet, read_sheet
from .splits import holds_out
from .tagging import Tagging

_SENTENCE_WORDS = 3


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
    if roles.presence:
        remedy = f", or rename {roles.presence} to leave it out"
        (said,) = _read_flags(sheet, [roles.presence], remedy)
        denies = bool(ABSENCE_HEADING.fullmatch(roles.presence.heading))
        tags = [row if yes != denies else [] for row, yes in zip(tags, said, strict=True)]
    elif roles.names and not options.tag_columns:
        _refuse_unread_presence(sheet, images, roles, tags)
    for column, said in zip(roles.flags, _read_flags(sheet, roles.flags), strict=True):
        for row, yes in zip(tags, said, strict=True):
            row += [column.heading] * yes

    tagging = Tagging(path, declared=[column.heading for column in roles.flags])
    held_out = _read_split(sheet, roles.split) if roles.split else [False] * len(tags)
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
    settings = (options.tag_separator, len(images.texts) < images.texts.total(), classes)
    cells = split_cells(columns, *settings)
    uses: Counter[str] = Counter()
    for text, names in cells.names.items():
        uses.update(dict.fromkeys(names, columns[text].texts[text]))
    unlisted = [name for name in uses if name_key(name) not in classes]
    if not unlisted:
        return cells
    first = next(text for text in columns if cells.names[text])
    if all(flag(name) is not None for name in uses):
        raise InputError(
            f"{sheet.where(columns[first], first)}: the tags are all 0 or 1, or yes or no. Give "
            "each class a column with its name as the heading, or write the names in the cells."
        )
    words = sum(len(name.split()) for name in unlisted) / len(unlisted)
    prose = words >= _SENTENCE_WORDS and 2 * len(uses) > uses.total() > 1
    worded = any(not column.holds_numbers for column in roles.names)
    doubt = next(doubts(cells, *settings), None)
    if prose and worded and not (options.tag_columns or options.tag_separator):
        raise InputError(
            f"{sheet.where(columns[first], first)} reads like a sentence. Write the classes' names "
            "in a column headed `tags`. If these are names, say what separates them, as with "
            f"{as_typed('--tag-separator', ';')} or {as_typed('--tag-separator', ' ')}."
        )
    if doubt:
        text, reason = doubt
        raise InputError(f"{sheet.where(columns[text], text)} {reason}")
    return cells


def _read_flags(sheet: Sheet, columns: list[Column], remedy: str = "") -> list[list[bool]]:
    texts = {text for column in columns for text in {*column.cells}}
    if unclear := unclear_flags(texts):
        raise InputError.listing(
            [
                f"{sheet.where(column, text)} {unclear[text]}. "
                f"Write 1 for present and 0 for absent{remedy}."
                for column in columns
                for text in [text for text in column.texts if text in unclear][:3]
            ]
        )
    yes = {*filter(flag, texts)}
    return [[text in yes for text in column.cells] for column in columns]


def _refuse_unread_presence(
    sheet: Sheet, images: Column, roles: Roles, tags: list[list[str]]
) -> None:
    """Where each row has one tag, a column that is left out may say that the tag is absent."""
    if any(len(row) > 1 for row in tags):
        return
    by_image = defaultdict(set)
    for name, row in zip(images.cells, tags, strict=True):
        by_image[name].update(row)
    sets = {frozenset(own) for own in by_image.values()}
    all_have_all = len(by_image) > 1 and len(sets) == 1 and len(sets.pop()) > 1
    suspects = [c for c in roles.left_out if c.heading and len({*c.cells}) > 1]
    flagged = [c for c in suspects if c.holds_flags and _says_both(c)]
    if flagged or (all_have_all and suspects):
        column = min(flagged or suspects, key=lambda each: len(each.texts))
        headings = [each.heading for each in roles.names if each.heading]
        raise InputError(
            f"In {sheet.path}, {column.with_example} may say whether a row's tag is present. "
            "If it does, head it `present`, with 1 or 0 in each row. If every row's tag is "
            f"present, give {as_typed('--tag-column', *headings)}."
        )


def _says_both(column: Column) -> bool:
    numbered = any(text.isdecimal() and flag(text) is None for text in column.texts)
    return not numbered and {True, False} <= {flag(text) for text in {*column.cells}}


def _read_split(sheet: Sheet, column: Column) -> list[bool]:
    sides = {text: holds_out(text) for text in dict.fromkeys(column.cells)}
    for text, side in sides.items():
        if side is None:
            raise InputError(
                f"{sheet.where(column, text)} names no split. Write train, val or test in every "
                "row, or remove the column. If it holds tags, name it with --tag-column."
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
