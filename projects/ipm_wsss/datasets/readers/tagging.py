"""What every reader finds, and the step from there to classes and records."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError, some
from ...store.classes import name_key, read_classes, with_background
from ...store.files import without_suffix
from ...structures import BACKGROUND, Collection, Record
from .index import ImageIndex


@dataclass
class Tagging:
    """Images go by their path within the index's folder, and tags by their names as spelt."""

    source: Path
    tags: dict[str, set[str]] = field(default_factory=dict)
    held_out: list[str] = field(default_factory=list)
    declared: list[str] = field(default_factory=list)  # classes, even if no image has them
    ordered: bool = False  # whether `declared` gives the mask values
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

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
        if absent := [file for file in index.files if file not in self.tags]:
            self.notes.append(f"{len(absent)} image(s) {reason}, and are left out: {some(absent)}.")


def assemble(tagging: Tagging, index: ImageIndex, classes_file: Path) -> Collection:
    spellings = Counter(name for names in tagging.tags.values() for name in names)
    keys = {name: name_key(name) for name in [*spellings, *tagging.declared]}
    if not any(keys[name] != BACKGROUND for name in spellings):
        raise InputError.listing(tagging.problems or [f"No image has a tag in {tagging.source}."])
    if classes_file.is_file():
        classes = read_classes(classes_file)
    else:
        classes = with_background(_class_names(tagging, spellings, keys), tagging.source)
    values = {name_key(name): value for value, name in enumerate(classes)}
    for name in sorted(name for name in spellings if keys[name] not in values):
        file = next(file for file, names in tagging.tags.items() if name in names)
        tagging.problems.append(f"{file} has the tag {name!r}, which is not in {classes_file}.")

    def record(file: str, names: Iterable[str] = ()) -> Record:
        tags = sorted({values.get(keys[name], 0) for name in names} - {0})
        return Record(without_suffix(file), index.folder / file, tuple(tags))

    # Sorted, so that the order of a table's rows changes no result.
    training = [record(file, names) for file, names in sorted(tagging.tags.items())]
    held_out = [record(file) for file in sorted({*tagging.held_out} - {*tagging.tags})]
    problems = tagging.problems + shared_masks(training + held_out)
    return Collection(index.folder, classes, training, held_out, problems, tagging.notes)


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
    return [names[key] for key in (names if tagging.ordered else sorted(names))]
