"""What a user can say about their tags, where the files leave two readings open."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    image_column: str | None = None
    tag_columns: Sequence[str] = ()
    tag_separator: str | None = None
    background: Sequence[str] = ()  # tags or folders that mean "nothing here"


def as_typed(option: str, *values: str) -> str:
    """The option with its values, ready to paste into a shell."""
    if any(value.startswith("-") for value in values):
        return " ".join(f"{option}={shlex.quote(value)}" for value in values)
    return shlex.join([option, *values])
