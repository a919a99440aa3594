"""Rows that name a tag in order to say that the image does not have it."""

import re
from collections import defaultdict

from ...errors import InputError
from .columns import Roles
from .flags import flag
from .nothing import may_mean_nothing
from .options import as_typed
from .sheet import Column, Sheet

# Where an object is, and who marked it when, says nothing about whether it is there.
_OTHER_HEADING = re.compile(
    r"(.*[ _-])?([cb]?[xy][ _-]?(min|max|cent(er|re)|\d)?|w|h|width|height|left|top|right|bottom|"
    r"id|annotator|time|at)",
    re.I,
)
_SCORE = re.compile(r"0([.,]\d+)?|\d\.?\d*e-\d+")
_FEW_ANSWERS = 3


def present_tags(
    sheet: Sheet, images: Column, roles: Roles, tags: list[list[str]], chosen: bool
) -> list[list[str]]:
    """Each row's `tags`, unless it denies them. `chosen`: the user named the tags' columns."""
    if not (column := roles.presence):
        _refuse_other_answers(sheet, images, roles, tags, chosen)
        return tags
    (said,) = sheet.flags([column], f", or rename {column} and give --tag-column to leave it out")
    heading = column.heading.casefold()
    ticked = re.search("presen|absen", heading) and all(map(flag, column.texts))
    for line, row, text in zip(sheet.lines, tags, column.cells, strict=True):
        if row and not text and not ticked:
            raise InputError(
                f"{sheet.path}, line {line} has nothing under {column}. Write 1 or 0 there."
            )
    denies = "absen" in heading and "absent" not in map(str.lower, column.texts)
    return [row if yes != denies else [] for row, yes in zip(tags, said, strict=True)]


def _refuse_other_answers(
    sheet: Sheet, images: Column, roles: Roles, tags: list[list[str]], chosen: bool
) -> None:
    """A column that is left out may say the same, under a heading of any kind."""
    suspects = [c for c in roles.left_out if c.heading and not _OTHER_HEADING.fullmatch(c.heading)]
    if not suspects or any(len(row) > 1 for row in tags):
        return
    by_image = defaultdict(set)
    for name, row in zip(images.cells, tags, strict=True):
        by_image[name].update(row)
    sets = {frozenset(own) for own in by_image.values()}
    several = any(len(own) > 1 for own in sets)
    all_alike = len(sets) == 1 and len(by_image) > 1
    if chosen and not all_alike:
        return

    def may_answer(column: Column) -> bool:
        answers = {*column.cells}
        if len(answers) == 2 and not column.holds_numbers and may_mean_nothing([column.texts]):
            return True
        if len(answers) <= _FEW_ANSWERS and {True, False} <= {*map(flag, answers)}:
            return not any(text.isdecimal() and flag(text) is None for text in answers)
        if not several or len({*zip(images.cells, column.cells, strict=True)}) == len(by_image):
            return False  # it describes the image, not the row
        few = len(answers) <= min(_FEW_ANSWERS, len(column.cells) - 1)
        scores = column.holds_numbers and any(map(_SCORE.fullmatch, answers))
        return all_alike or few or scores or ("" in answers and column.holds_numbers)

    if column := min(filter(may_answer, suspects), key=lambda c: len(c.texts), default=None):
        headings = [each.heading for each in roles.names if each.heading]
        remedy = "remove it" if all_alike else f"give {as_typed('--tag-column', *headings)}"
        if flags := [c.heading for c in suspects if c.holds_flags and not all_alike]:
            option = as_typed("--tag-column", *headings, *flags)
            remedy += f". If the headings of the flags are classes too, give {option}"
        raise InputError(
            f"In {sheet.path}, {column.with_example} may say whether a row's tag is present. "
            "If it does, head it `present`, with 1 or 0 in each row. If every row's tag is "
            f"present, {remedy}."
        )
