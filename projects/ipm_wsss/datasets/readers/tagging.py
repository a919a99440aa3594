"""What every reader finds, and the step from there to classes and records."""

import math
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError, some, unknown
from ...store.classes import name_key, with_background
from ...store.files import without_suffix
from ...structures import BACKGROUND, Collection, Record
from .index import ImageIndex
from .nothing import may_mean_nothing
from .options import as_typed

CLASSES = "DATA/classes.txt"


@dataclass
class Tagging:
    """Images go by their path within the index's folder, and tags by their names as spelt."""

    source: Path
    tags: dict[str, set[str]] = field(default_factory=dict)
    held_out: list[str] = field(default_factory=list)  # never trained on, even if tagged
    declared: list[str] = field(default_factory=list)  # classes, even if no image has them
    ordered: bool = False  # whether `declared` gives the mask values
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)

    def add(self, file: str, names: Iterable[str]) -> None:
        tidy = (" ".join(name.split()) for name in names)
        self.tags.setdefault(file, set()).update(name for name in tidy if name)

    @contextmanager
    def collecting(self, place: str = "") -> Iterator[None]:
        """Keep the block's InputError for later, so that all are reported at once."""
        try:
            yield
        except InputError as error:
            self.problems.append(f"{place}{error}")

    def note_left_out(self, index: ImageIndex, reason: str) -> None:
        """Such an image may hold anything, so it cannot be taught as background."""
        held_out = {*self.held_out}
        if absent := [f for f in index.files if f not in self.tags and f not in held_out]:
            self.notes.append(f"{len(absent)} image(s) {reason}, and are left out: {some(absent)}.")


def assemble(
    tagging: Tagging, index: ImageIndex, listed: Sequence[str], background: Sequence[str]
) -> Collection:
    """`listed` are the classes in `classes.txt`, if there is one."""
    spellings = Counter(name for names in tagging.tags.values() for name in names)
    keys = {name: name_key(name) for name in [*spellings, *tagging.declared, *listed]}
    nothing = {BACKGROUND, *map(name_key, background)}
    for name in background:
        if name_key(name) not in {BACKGROUND, *keys.values()}:
            raise unknown("tag for --background", name, keys)
    keys = {name: BACKGROUND if key in nothing else key for name, key in keys.items()}
    held_out = {*tagging.held_out}
    trained = {file: names for file, names in tagging.tags.items() if file not in held_out}
    if all(keys[name] == BACKGROUND for names in trained.values() for name in names):
        which = "to train on " if held_out else ""
        raise InputError.listing(
            tagging.problems or [f"No image {which}has a tag in {tagging.source}."]
        )
    if listed:
        names = [name for name in listed if keys[name] != BACKGROUND]
    else:
        names = _class_names(tagging, spellings, keys)
    _doubt_tags(tagging, keys, background, ask=not listed)
    classes = with_background(names, tagging.source)
    values = {name_key(name): value for value, name in enumerate(classes)}
    unlisted = sorted(name for name in spellings if keys[name] not in values)
    if unlisted and all(map(str.isdecimal, spellings)) and not any(map(str.isdecimal, listed)):
        raise InputError(
            f"The tags in {tagging.source} are numbers, such as {unlisted[0]}, but {CLASSES} lists "
            f"names. Write the names in place of the numbers, or remove {CLASSES}."
        )
    for name in unlisted:
        tagging.problems.append(
            f"{_first_with(name, tagging)} has the tag {name!r}, which is not in {CLASSES}. Add it "
            f'there or, if it means "nothing here", give {as_typed("--background", name)}.'
        )

    def tags(names: Iterable[str]) -> tuple[int, ...]:
        return tuple(sorted({values.get(keys[name], 0) for name in names} - {0}))

    def record(file: str) -> Record:
        return Record(without_suffix(file), index.folder / file, tags(trained.get(file, ())))

    # Sorted, so that the order of a table's rows changes no result.
    training, validation = ([*map(record, sorted(files))] for files in (trained, held_out))
    return Collection(
        index.folder,
        classes,
        training,
        validation,
        tagging.problems + shared_masks(training + validation),
        tagging.notes + index.notes,
        tagging.reading,
        {without_suffix(f): tags(tagging.tags[f]) for f in held_out & tagging.tags.keys()},
    )


def shared_masks(records: Sequence[Record]) -> list[str]:
    """A problem for each image whose mask would take the place of another's."""
    fold = str if sys.platform == "linux" else str.casefold  # as its file systems compare names
    first: dict[str, Record] = {}
    pairs = ((first.setdefault(fold(record.id), record), record) for record in records)
    return [
        f"{one.image} and {other.image} would share one mask. Rename one."
        for one, other in pairs
        if one is not other
    ]


def _class_names(tagging: Tagging, spellings: Counter[str], keys: dict[str, str]) -> list[str]:
    """Each class in its declared spelling, else its commonest, else its most lower-case."""
    names: dict[str, str] = {}
    common = sorted(spellings, key=lambda name: (spellings[name], name), reverse=True)
    for name in [*tagging.declared, *common]:
        names.setdefault(keys[name], unicodedata.normalize("NFC", " ".join(name.split())))
    names.pop(BACKGROUND, None)
    return [names[key] for key in (names if tagging.ordered else sorted(names, key=_by_number))]


def _by_number(key: str) -> tuple[float, str]:
    return float(key) if key.isdecimal() else math.inf, key


def _doubt_tags(
    tagging: Tagging, keys: dict[str, str], background: Sequence[str], ask: bool
) -> None:
    """One problem for the tags that may well mean "nothing here", and one note for the others."""
    distinct = {frozenset(names) for names in tagging.tags.values()}
    objects = [{name for name in own if keys[name] != BACKGROUND} for own in distinct]
    names = may_mean_nothing(objects) if ask else []
    if names:
        examples = some([f"{name!r} (on {_first_with(name, tagging)})" for name in names])
        tagging.problems.append(
            f'The tag {examples} may mean "nothing here". If it does, give '
            f"{as_typed('--background', *background, *names)}. If it is an object to outline, list "
            f'all classes in {CLASSES}, one a line. If it means "not tagged yet", remove its '
            "images."
        )
    if faint := [name for name in may_mean_nothing(objects, faintly=True) if name not in names]:
        tagging.notes.append(
            f"The tag {some([*map(repr, faint)])} is taken as an object to outline. If it means "
            '"nothing here", name it with --background.'
        )


def _first_with(name: str, tagging: Tagging) -> str:
    return next(file for file, names in tagging.tags.items() if name in names)
