"""Which export a file of outlines began as. Labelling tools keep no trace of that."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..geometry.outlines import Outline, outlines_of
from ..geometry.regions import regions_of
from ..store.instances import read_instances
from ..store.masks import mask_path, read_painted_mask
from ..store.outlines import Sheet, recorded_files, sheets_in
from ..store.run import CORRECTIONS, MASKS
from ..structures import Size
from .matching import Comparison, Shape, compare

Returned = Mapping[str, list[Shape]]  # by id


class Origin(NamedTuple):
    """An image's outlines, compared with what they began as."""

    changes: Comparison
    file: Path | None  # the record; None for today's mask, where the image has no record
    is_corrected: bool = False  # whether they began as an earlier correction


def origins_of(
    returned: Returned, run: Path, sizes: Mapping[str, Size], photos: Mapping[str, str]
) -> dict[str, Origin]:
    """Each image by the record that the whole file is most like, and those of that record first.

    One image cannot tell: it may lack an outline because an earlier export lacked it too.
    """
    candidates = [
        {
            name: Origin(
                compare(returned[name], sheet.outlines, sizes[name]), file, sheet.is_corrected
            )
            for name, sheet in _sheets_for(returned, file, photos).items()
            # Deleting a correction undoes it, and the same outlines can then make it again.
            if not sheet.is_corrected or mask_path(run / CORRECTIONS, name).exists()
        }
        for file in recorded_files(run)
    ]
    origins: dict[str, Origin] = {}
    for candidate in sorted(candidates, key=_unlikeness):
        origins |= {name: origin for name, origin in candidate.items() if name not in origins}
    for name in (name for name in returned if name not in origins):
        today = _outlines_today(run, name, sizes[name])
        origins[name] = Origin(compare(returned[name], today, sizes[name]), None)
    return origins


def _unlikeness(candidate: Mapping[str, Origin]) -> tuple[int, int]:
    changes = [origin.changes for origin in candidate.values()]
    return -sum(len(c.untouched) for c in changes), sum(len(c.gone) for c in changes)


def _sheets_for(returned: Returned, file: Path, photos: Mapping[str, str]) -> dict[str, Sheet]:
    """By the photo's content before its name, which a predicted photo changes as it joins a run."""
    by_photo, best = defaultdict(list), dict[str, tuple[tuple[bool, bool], Sheet]]()
    for name in returned:
        by_photo[photos[name]].append(name)
    for sheet in sheets_in(file):
        for name in {*by_photo.get(sheet.photo, ()), *[sheet.id] * (sheet.id in returned)}:
            fit = (photos[name] == sheet.photo, name == sheet.id)
            if name not in best or fit > best[name][0]:
                best[name] = (fit, sheet)
    return {name: sheet for name, (_, sheet) in best.items()}


def _outlines_today(run: Path, name: str, size: Size) -> list[Outline]:
    with suppress(InputError):  # the run will make a missing or damaged mask
        if (mask := read_painted_mask(file := mask_path(run / MASKS, name))).shape == size:
            regions = regions_of(mask, read_instances(file))
            return [outline for region in regions for outline in outlines_of(region, max(size))]
    return []
