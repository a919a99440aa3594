"""Which column of a table names the images, where row numbers or masks could as well."""

import re
from dataclasses import dataclass

from ...errors import InputError
from ...store.images import has_image_suffix
from .index import ImageIndex
from .options import ReadOptions, as_typed
from .sheet import IMAGE_HEADING, SAMPLED_ROWS, TAG_HEADING, Column, Sheet

_INDEX_HEADING = re.compile(r"|unnamed: \d+|index|row", re.I)


@dataclass(frozen=True)
class _Claim:
    column: Column
    files: dict[int, str]  # the image that each sampled row names
    signs: frozenset[str]  # the reasons to think that it is meant to

    def agrees_with(self, other: "_Claim") -> bool:
        return all(other.files.get(row, file) == file for row, file in self.files.items())


def find_image_column(sheet: Sheet, index: ImageIndex, options: ReadOptions) -> Column:
    if options.image_column is not None:
        return sheet.column(options.image_column)
    tag_columns = [sheet.column(heading) for heading in options.tag_columns]
    claims = [_claim(column, index) for column in sheet.columns]
    naming = [claim for claim in claims if claim.files]
    naming = [c for c in naming if not _holds_tags(c, tag_columns)] or naming
    if not naming:
        raise InputError(f"No row of {sheet.path} names an image in {index.folder}.")
    most = max(len(claim.files) for claim in naming)
    naming = [c for c in naming if 2 * len(c.files) > most or c.signs & {"heading", "suffix"}]
    # Any number may fit a file such as 1.jpg by chance, while the real names fit nothing.
    unmatched = [c for c in claims if not c.files and c.signs & {"heading", "suffix"}]
    if sheet.headed and _INDEX_HEADING.fullmatch(naming[0].column.heading):
        unmatched += [c for c in claims if not c.files and _is_key(c.column, tag_columns)]
    if unmatched and not any(claim.signs for claim in naming):
        raise InputError(
            f"{unmatched[0].column.with_example} in {sheet.path} names no image in {index.folder}. "
            f"Correct its names or, if the numbers in {naming[0].column} are the images' names, "
            f"{_advice(naming[0].column)}."
        )
    if any(c.column.heading.casefold() == "id" and len(c.files) == most for c in naming):
        naming = [c for c in naming if c.signs or not _INDEX_HEADING.fullmatch(c.column.heading)]
    rivals = [claim for claim in naming if not any(claim.signs < other.signs for other in naming)]
    best = max(rivals, key=lambda claim: len(claim.files))
    if other := next((claim for claim in rivals if not claim.agrees_with(best)), None):
        raise InputError(
            f"In {sheet.path}, {best.column.with_example} and {other.column.with_example} name "
            f"different images. To say which are tagged, {_advice(best.column)} or "
            f"{_advice(other.column)}."
        )
    return best.column


def _claim(column: Column, index: ImageIndex) -> _Claim:
    cells = column.cells[:SAMPLED_ROWS]
    fitting = {text: index.candidates(text) for text in {*cells}}
    files = {row: fitting[text][0] for row, text in enumerate(cells) if fitting[text]}
    signs = dict(
        heading=IMAGE_HEADING.fullmatch(column.heading),
        suffix=2 * sum(map(has_image_suffix, cells)) > len(cells),
        words=any(not cells[row].rpartition("/")[2].isdecimal() for row in files),
    )
    return _Claim(column, files, frozenset(sign for sign, shown in signs.items() if shown))


def _holds_tags(claim: _Claim, given: list[Column]) -> bool:
    column = claim.column
    flags = column.texts.keys() <= {"0", "1"} and "heading" not in claim.signs
    return flags or column in given or bool(TAG_HEADING.fullmatch(column.heading))


def _is_key(column: Column, given: list[Column]) -> bool:
    tags = column in given or TAG_HEADING.fullmatch(column.heading)
    return len(column.texts) == len(column.cells) and not (tags or column.holds_flags)


def _advice(column: Column) -> str:
    if not column.heading:
        return f"head {column} `image`"
    return f"give {as_typed('--image-column', column.heading)}"
