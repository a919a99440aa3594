"""From the outlines that a person drew, edited or deleted to marked pixels."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..errors import some
from ..geometry.drawing import drawn
from ..geometry.outlines import Outline
from ..geometry.regions import Flags, Region, grown
from ..store.corrections import Given
from ..store.images import Pixels
from ..store.outlines import Sheet
from ..structures import IGNORE, Collection, Size
from .matching import Comparison
from .origins import Origin, Returned, origins_of

_FEW_IMAGES = 5  # more are not emptied by hand while no outline is kept
_WITHIN = 0.9  # of an area


def edits_in(
    returned: Returned,
    run: Path,
    collection: Collection,
    sizes: Mapping[str, Size],
    photos: Mapping[str, str],
) -> Given:
    origins = origins_of(returned, run, sizes, photos)
    unlabelled = _never_labelled(origins, returned)
    given, sheets, unfilled = {}, [], []
    for name, (changes, file, is_corrected) in origins.items():
        if name in unlabelled:
            continue
        if changes.is_edited:
            from_scratch = not (file or changes.untouched)
            marks = _marks(changes, sizes[name], collection.has_background, from_scratch)
            if marks.min() < IGNORE:
                given[name] = Given.encoded(marks)
            if not collection.has_background and len(changes.gone) > len(changes.drawn):
                unfilled.append(name)
        outlines = changes.untouched + changes.drawn
        sheets.append(Sheet(name, photos[name], outlines, is_corrected or name in given))

    notes = []
    if emptied := sorted(name for name in unlabelled if origins[name].changes.gone):
        notes.append(
            f"{len(emptied)} image(s) have no outlines, and the file does not seem to have begun "
            f"with the run's, so their masks stay: {some(emptied)}."
        )
    if unfilled:
        notes.append(
            "Every pixel has a class, so deleting an outline marks nothing. Draw the right class "
            f"in its place in: {some(sorted(unfilled))}."
        )
    return Given(dict(sorted(given.items())), sheets, notes)


def _never_labelled(origins: Mapping[str, Origin], returned: Returned) -> set[str]:
    """The images that are empty because our outlines never reached them, not by deletion."""
    empty = {name for name in origins if not returned[name]}
    kept = [origin for origin in origins.values() if origin.changes.untouched]
    emptied = sum(origins[name].changes.is_edited for name in empty)
    if emptied > _FEW_IMAGES and all(origin.is_corrected for origin in kept):
        return empty
    likeliest = next((origin.file for origin in origins.values()), None)
    reached = {origin.file for origin in kept} | ({likeliest} - {None})
    return {name for name in empty if origins[name].file not in reached}


def _marks(changes: Comparison, size: Size, has_background: bool, from_scratch: bool) -> Pixels:
    """Where an outline was, there is background, unless another outline lies there now."""
    marks = np.full(size, 0 if from_scratch and has_background else IGNORE, np.uint8)
    for outline in changes.gone if has_background else ():
        # The mask reaches a little beyond its simplified outline, and no sliver of it may stay.
        margin = math.ceil(outline.tolerance) + (outline.tolerance > 0)
        _paint(marks, grown(_region(outline, size), margin, size), 0)
    untouched = [_region(outline, size) for outline in changes.untouched]
    for region in untouched:
        _paint(marks, region, IGNORE)
    # The smaller lies on top, as a cup does on a table.
    for region in sorted((_region(o, size) for o in changes.drawn), key=lambda r: -r.area):
        marks[_uncovered(region, untouched, size)] = region.value
    return marks


def _uncovered(region: Region, others: Sequence[Region], size: Size) -> Flags:
    """Its pixels in the image, less those of much smaller `others` that lie within it."""
    pixels, half = np.zeros(size, bool), region.area / 2
    pixels[region.window] = region.pixels
    for other in (other for other in others if other.area < half):
        if np.count_nonzero(pixels[other.window] & other.pixels) > _WITHIN * other.area:
            pixels[other.window] &= ~other.pixels
    return pixels


def _region(outline: Outline, size: Size) -> Region:
    return drawn(outline.value, [outline.polygon], size)


def _paint(marks: Pixels, region: Region, value: int) -> None:
    marks[region.window][region.pixels] = value
