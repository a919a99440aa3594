"""`classes.txt`: one name a line, where line n + 1 names mask value n."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, some
from ..structures import BACKGROUND, MAX_CLASSES
from .files import read_lines, write_text


def name_key(name: str) -> str:
    """What two spellings of one class have in common."""
    shown = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
    key = " ".join(unicodedata.normalize("NFKC", shown).casefold().split())
    return BACKGROUND if key.strip("_") == BACKGROUND else key


def read_classes(path: Path) -> tuple[str, ...]:
    """The names by mask value. The line for the background may be left out."""
    names = "\n".join(read_lines(path)).strip().splitlines()
    if "" in names:
        raise InputError(
            f"{path} has an empty line between names. A line's number is its mask value, "
            "so remove the line or give it a name."
        )
    if names and name_key(names[0]) == BACKGROUND:
        names = names[1:]
    return with_background(names, path)


def with_background(names: Sequence[str], source: Path) -> tuple[str, ...]:
    """The class list for foreground `names`, which came from `source`."""
    if not 1 <= len(names) <= MAX_CLASSES:
        raise InputError(f"{source} names {len(names)} classes; there must be 1 to {MAX_CLASSES}.")
    classes = (BACKGROUND, *names)
    repeated = [key for key, count in Counter(map(name_key, classes)).items() if count > 1]
    if repeated:
        raise InputError(
            f"{source} gives more than one mask value to: {some(repeated)}. "
            f"Value 0 is always {BACKGROUND}."
        )
    return classes


def classes_text(classes: Sequence[str]) -> str:
    return "".join(f"{name}\n" for name in classes)


def write_classes(path: Path, classes: Sequence[str]) -> None:
    write_text(path, classes_text(classes))
