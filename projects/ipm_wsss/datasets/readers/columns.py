"""What each column beside the images' is for. Where that is open, the table is refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import InputError, some
from ...store.images import has_image_suffix
from .flags import flag
from .options import as_typed
from .sheet import IMAGE_HEADING, TAG_HEADING, Column, Sheet
from .splits import holds_out, is_split

_PRESENCE_HEADING = re.compile(
    r"(is[ _-]?)?(present|presence|exists|absent|absence)|conf(idence)?|prob(ability)?", re.I
)
_NOTE_HEADING = re.compile(r"(note|remark|comment|description|caption)s?", re.I)
_ID_HEADING = re.compile(r"(.*[ _-])?(uu)?id", re.I)
_ROW_HEADING = re.compile(r"id|index|idx|row|n[or]\.?|#|unnamed: \d+", re.I)


@dataclass(frozen=True)
class Roles:
    names: list[Column]  # their cells hold tags
    flags: list[Column]  # their headings are tags, and their cells say whether an image has them
    presence: Column | None  # says whether the tags in `names` are in the image
    split: Column | None
    left_out: list[Column]


def assign_roles(sheet: Sheet, images: Column, given: Sequence[str]) -> Roles:
    """`given` are the headings that the user named as those of the tags."""
    chosen = [sheet.column(heading) for heading in given]
    if images in chosen:
        raise InputError(f"{images} names the images in {sheet.path}, so it cannot hold the tags.")
    others = [c for c in sheet.columns if c is not images and (c.texts or c.heading)]
    if not sheet.headed:
        names = _without_header(sheet, images, others)
        return Roles(names, [], None, None, [column for column in others if column not in names])
    free = [column for column in others if column.heading and column not in chosen]
    split = _only(sheet, [c for c in free if _is_split(c, alone=len(others) == 1)], "the split")
    free = [column for column in free if column is not split]
    presence = None
    if not all(column.holds_flags for column in chosen or free):
        saying = [c for c in free if _is_presence(c) and (c.holds_flags or not chosen)]
        presence = _only(sheet, saying, "whether a tag is present")
    if chosen:
        flags = [column for column in chosen if _chosen_for_flags(column, len(chosen) == 1)]
        names = [column for column in chosen if column not in flags]
    else:
        names, flags = _tag_columns(sheet, images, [c for c in free if c is not presence])
    if not names:
        presence = None
    names += _unheaded(sheet, images, names, flags)
    used = (*names, *flags, presence, split)
    return Roles(names, flags, presence, split, [c for c in others if c not in used and c.texts])


def _tag_columns(
    sheet: Sheet, images: Column, columns: list[Column]
) -> tuple[list[Column], list[Column]]:
    """Those with names and those with flags."""
    open_ = [column for column in columns if not _is_bookkeeping(column)]
    headed = {c: match for c in open_ if (match := TAG_HEADING.fullmatch(c.heading))}
    flags = [c for c in open_ if c.holds_flags and not is_split(c.heading)]
    flags = [column for column in flags if len(open_) > 1 or not _numbered(column)]
    one_hot = len(flags) > 1 and all(match["number"] for match in headed.values())
    if flags == open_ and any(column.texts for column in flags) and (one_hot or not headed):
        return [], flags
    if len(open_) > 1 and all(map(_all_flags, open_)):  # `label` may be a class like the others
        raise _which(sheet, open_, flags)
    if filled := [column for column in headed if column.texts]:
        names = [column for column in filled if not headed[column]["id"]] or filled
        names = [column for column in names if not _all_flags(column)] or names
        if len({column.holds_numbers for column in names}) > 1:
            raise _which(sheet, sorted(names, key=lambda column: column.holds_numbers), [])
        return names, []
    filled = [column for column in open_ if column.texts]
    if not any(column.texts for column in columns):
        return [], []
    if len(filled) == 1 and not headed and _may_hold_names(filled[0]):
        return filled, []
    repeated = len(images.texts) < len(images.cells)
    raise _which(sheet, filled or columns, [*filter(_all_flags, flags)], repeated)


def _which(
    sheet: Sheet, columns: list[Column], flags: list[Column], repeated: bool = False
) -> InputError:
    """`repeated`: an image has several rows, so a lone column of flags is hardly a class."""
    hinted = [column for column in columns if TAG_HEADING.search(column.heading)]
    worded = [column for column in columns if _may_hold_names(column)]
    answers = bool(worded) and len(flags) == 1
    likely = hinted[:1] or ([] if answers and repeated else flags) or worded[:1] or columns
    likely = flags if flags == columns else likely
    advice = f"Name all that do, as in {as_typed('--tag-column', *(c.heading for c in likely))}."
    if any(column.holds_numbers and not _all_flags(column) for column in likely):
        advice += " If the numbers are counts or scores, first replace them by 1 and 0."
    if answers:
        advice += f" If {flags[0]} says whether a row's tag is present, head it `present` instead."
    found = some([column.with_example for column in columns], 12)
    return InputError(
        f"Which of the columns of {sheet.path} hold the tags? It has {found}. {advice}"
    )


def _unheaded(
    sheet: Sheet, images: Column, names: list[Column], flags: list[Column]
) -> list[Column]:
    """Cells past the header's end are tags too, where the tags come last: `a.jpg,dog,sofa`."""
    end = max(sheet.headed, images.place + 1)
    unheaded = [c for c in sheet.columns[images.place + 1 :] if c.texts and not c.heading]
    beyond = [column for column in unheaded if column.place >= end]
    if flags and unheaded:
        where = sheet.where(unheaded[0], next(iter(unheaded[0].texts)))
        raise InputError(f"{where} has no heading. Give its column one, or remove the cell.")
    if beyond and end - 1 not in [column.place for column in names or [images]]:
        line = next(line for line, text in zip(sheet.lines, beyond[0].cells, strict=True) if text)
        raise InputError(
            f"{sheet.path}, line {line} has more cells than the header. Quote the tags."
        )
    return beyond


def _without_header(sheet: Sheet, images: Column, others: list[Column]) -> list[Column]:
    """Several columns are all tags only if they look like one list that runs on."""
    counters = [c for c in others[:-1] if c.place < images.place and _counts_rows(c)]
    names = [column for column in others if column not in counters]
    if len(names) > 1:
        shared = len({text for c in names for text in c.texts}) < sum(len(c.texts) for c in names)
        ragged = "" in names[-1].cells
        numbers = {column.holds_numbers for column in names}
        alike = (ragged or (shared and numbers == {False})) and len(numbers) == 1
        if not alike or names[0].place < images.place or any(_is_split(c, False) for c in names):
            raise InputError(
                f"{sheet.path} has no header to say what "
                f"{some([column.with_example for column in names])} hold. Add one, with `image` "
                "above the images, and `tags` above each column of tags."
            )
    return names


def _only(sheet: Sheet, columns: list[Column], subject: str) -> Column | None:
    if len(columns) > 1:
        raise InputError(
            f"In {sheet.path}, both {columns[0].with_example} and {columns[1].with_example} may "
            f"give {subject}. Remove one."
        )
    return columns[0] if columns else None


def _is_split(column: Column, alone: bool) -> bool:
    if re.fullmatch(r"(.*[ _-])?split", column.heading, re.I):
        return bool(column.texts)
    if TAG_HEADING.fullmatch(column.heading) or len(column.texts) > 20:
        return False
    kinds = {holds_out(text) for text in column.texts}
    return {True, False} <= kinds or (kinds == {False} and not (alone or "" in column.cells))


def _is_presence(column: Column) -> bool:
    spelt_out = {text.casefold() for text in column.texts} == {"present", "absent"}
    return spelt_out or bool(column.texts and _PRESENCE_HEADING.fullmatch(column.heading))


def _is_bookkeeping(column: Column) -> bool:
    if _NOTE_HEADING.fullmatch(column.heading):
        return not _all_flags(column)
    return bool(_ROW_HEADING.fullmatch(column.heading) and _counts_rows(column)) or bool(
        IMAGE_HEADING.fullmatch(column.heading) and not column.holds_flags
    )


def _counts_rows(column: Column) -> bool:
    return len(column.texts) == len(column.cells) and all(map(str.isdecimal, column.texts))


def _may_hold_names(column: Column) -> bool:
    files = any(has_image_suffix(text) or "://" in text for text in column.texts)
    keys = _ID_HEADING.fullmatch(column.heading) or len(column.texts) == len(column.cells) > 20
    return not (column.holds_numbers or column.holds_flags or files or keys)


def _numbered(column: Column) -> bool:
    """Grades, counts or class numbers, of which 0 and 1 may well be the commonest."""
    numbers = all(re.fullmatch(r"\d+(\.0)?", text) for text in column.texts)
    return numbers and bool(column.texts) and not _all_flags(column)


def _all_flags(column: Column) -> bool:
    return bool(column.texts) and all(flag(text) is not None for text in column.texts)


def _chosen_for_flags(column: Column, alone: bool) -> bool:
    headed = TAG_HEADING.fullmatch(column.heading)
    if alone:
        # In `M` and `F`, or `negative` and `covid`, no cell says present.
        answers = any(map(flag, column.texts)) or _all_flags(column) or not column.texts
        return column.holds_flags and answers and not headed and not _numbered(column)
    if headed:
        return _all_flags(column)
    return column.holds_flags or column.holds_numbers
