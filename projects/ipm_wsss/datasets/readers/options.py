"""What a user can say about their tags, where the files leave two readings open."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class ReadOptions:
    image_column: str | None = None
    tag_columns: Sequence[str] = ()
    tag_separator: str | None = None
    background: Sequence[str] = ()  # tags or folders that mean "nothing here"
    no_background: bool = False  # every pixel belongs to a class

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """From a command's arguments or a config's. An empty value is as none."""

        def names(value: Any) -> list[str]:  # a config reads the heading 7 as a number
            values = value if isinstance(value, list | tuple) else [value]
            return [str(each) for each in values if each not in (None, "")]

        image, tags, separator, nothing = (names(given.get(name)) for name in READ_OPTIONS[:4])
        image_column, tag_separator = next(iter(image), None), next(iter(separator), None)
        return cls(image_column, tags, tag_separator, nothing, bool(given.get("no_background")))


READ_OPTIONS = tuple(field.name for field in fields(ReadOptions))


def as_typed(option: str, *values: str) -> str:
    """The option with its values, ready to paste into a shell."""
    if any(value.startswith("-") for value in values):
        return " ".join(f"{option}={shlex.quote(value)}" for value in values)
    return shlex.join([option, *values])
