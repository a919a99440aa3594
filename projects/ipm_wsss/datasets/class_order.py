"""Once masks exist, their values must keep their meaning, whatever classes come and go."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, some
from ..store.classes import name_key, with_background
from ..structures import Collection


def keeping_values(collection: Collection, known: Sequence[str], data: Path) -> Collection:
    """`collection`, renumbered so that the `known` classes stay put and new ones follow them.

    A `classes.txt` in `data` gives the values itself: it may rename a class, but not move one.
    """
    if not known or tuple(known) == collection.classes:
        return collection
    found, file = collection.classes, data / "classes.txt"
    values = {name_key(name): value for value, name in enumerate(known)}
    if file.is_file():
        for value, name in enumerate(found):
            if (was := values.get(name_key(name), value)) != value:
                raise InputError(
                    f"{file} gives {name!r} the value {value}, but the run's masks have {was} for "
                    "it. Keep the lines of the run's classes.txt and add new classes after them, "
                    "or start a new run."
                )
        renamed = [f"{a!r} is now {b!r}" for a, b in zip(known, found, strict=False) if a != b]
        notes = [f"In {file}, {some(renamed)}."] if renamed else []
        classes = (*found, *known[len(found) :])
        return replace(collection, classes=classes, notes=collection.notes + notes)

    new = [name for name in found if name_key(name) not in values]
    classes = with_background([*known[1:], *new], data)
    values = {name_key(name): value for value, name in enumerate(classes)}
    value_of = [values[name_key(name)] for name in found]

    def renumbered(tags: Sequence[int]) -> tuple[int, ...]:
        return tuple(sorted(value_of[tag] for tag in tags))

    gone = [name for value, name in enumerate(classes) if value not in value_of]
    notes = [f"No image has the tag {some(gone)} now. Its mask value stays taken."] if gone else []
    return replace(
        collection,
        classes=classes,
        training=[replace(record, tags=renumbered(record.tags)) for record in collection.training],
        held_out_tags={name: renumbered(tags) for name, tags in collection.held_out_tags.items()},
        notes=collection.notes + notes,
    )
