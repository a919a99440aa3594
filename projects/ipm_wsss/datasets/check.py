"""Looks a data set over before any work is spent on it."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations

from ..errors import InputError, some
from ..store.classes import name_key
from ..store.images import inspect_photo, partly_read
from ..structures import Collection, Record, Size

_FEW_EXAMPLES = 3


def check_images(records: Sequence[Record], problems: Sequence[str] = ()) -> dict[str, Size]:
    """Each image's size by its id, or one error with `problems` and every unreadable file."""
    sizes, found = {}, list(problems)
    for record in records:
        try:
            sizes[record.id] = inspect_photo(record.image)
        except InputError as error:
            found.append(str(error))
    if found:
        raise InputError.listing(found)
    return sizes


def class_counts(collection: Collection) -> dict[str, int]:
    counts = Counter(tag for record in collection.training for tag in record.tags)
    return {name: counts[value] for value, name in enumerate(collection.classes) if value}


def advice(collection: Collection) -> list[str]:
    """What does not stop a run, but may not be what the user meant."""
    counts, notes = class_counts(collection), list(collection.notes)
    notes += partly_read(record.image for record in collection.training + collection.held_out)
    notes += [
        f"The tags {one!r} ({counts[one]} images) and {other!r} ({counts[other]}) look alike, "
        "and are taken as two classes."
        for one, other in combinations(counts, 2)
        if _look_alike(name_key(one), name_key(other))
    ]
    untagged = [record.id for record in collection.training if not record.tags]
    if untagged and not collection.has_background:
        notes.append(f"There is no background, so images without a tag are 255: {some(untagged)}.")
    elif collection.has_background and _tags_cover_images(collection):
        notes.append(
            "Most images have several of the same few tags, as in land cover. If every pixel "
            "belongs to one of the classes, give --no-background."
        )
    if everywhere := [name for name, count in counts.items() if count == len(collection.training)]:
        notes.append(
            f"Every image has the tag {some(everywhere)}, so tags cannot tell it from its "
            "surroundings. Its masks will show whatever stands out; add images without it."
        )
    if rare := [name for name, count in counts.items() if 0 < count < _FEW_EXAMPLES]:
        notes.append(f"Fewer than {_FEW_EXAMPLES} images have the tag {some(rare)}.")
    return notes


def _tags_cover_images(collection: Collection) -> bool:
    counts = [len(record.tags) for record in collection.training]
    classes, usual = len(collection.classes) - 1, sum(counts) / len(counts)
    return classes > 2 and usual >= max(2, classes / 5) and counts.count(0) <= len(counts) / 100


def _look_alike(one: str, other: str) -> bool:
    """Plurals, punctuation and slips of the hand; but not `cat` and `car`, or numbered classes."""
    one, other = sorted((re.sub(r"[\W_]", "", name) for name in (one, other)), key=len)
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    swapped = len(one) > 3 and one[0] == other[0] and sorted(one) == sorted(other)
    plural = other in (f"{one}s", f"{one}es")
    return swapped or plural or SequenceMatcher(None, one, other).ratio() > 0.85
