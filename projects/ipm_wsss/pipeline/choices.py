"""What a user asks of a run, and the part of it that the run remembers."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..datasets.readers.options import READ_OPTIONS, ReadOptions
from ..errors import InputError

_PATHS = ("tags", "truth", "saliency")
_REMEMBERED = ("recipe", "schedule", "val", "tile", *READ_OPTIONS)


@dataclass(frozen=True)
class Choices:
    """In the first group, None takes what the run remembers, and an empty value forgets that."""

    recipe: str | None = None
    schedule: str | None = None
    tags: str | Path | None = None
    truth: str | Path | None = None
    saliency: str | Path | None = None
    image_column: str | None = None
    tag_columns: Sequence[str] | None = None
    tag_separator: str | None = None
    background: Sequence[str] | None = None
    no_background: bool | None = None
    val: float | None = None
    tile: int | None = None

    refiners: Sequence[str] | None = None  # None: the recipe's
    segmenter: str | None = None  # None: the recipe's
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)  # `KEY` or `STAGE.KEY`

    @property
    def recipe_name(self) -> str:
        return self.recipe or "dino"

    @property
    def schedule_name(self) -> str:
        return self.schedule or "short"

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions.among(vars(self))

    def path(self, name: str) -> Path | None:
        return Path(getattr(self, name)) if getattr(self, name) else None

    def to_remember(self, data: Path) -> dict[str, Any]:
        remembered = {name: getattr(self, name) for name in _REMEMBERED} | vars(self.reading)
        paths = {name: os.path.abspath(getattr(self, name)) for name in _PATHS if self.path(name)}
        return {k: v for k, v in remembered.items() if v} | paths | {"data": os.path.abspath(data)}

    def recalling(self, remembered: Mapping[str, Any], data: Path) -> "Choices":
        recalled: dict[str, Any] = {
            name: _found_again(name, remembered, data) if name in _PATHS else remembered[name]
            for name in (*_REMEMBERED, *_PATHS)
            if getattr(self, name) is None and remembered.get(name)
        }
        return replace(self, **recalled)


def _found_again(name: str, remembered: Mapping[str, Any], data: Path) -> Path:
    """A file that lay in or beside the photos' folder has probably moved with it."""
    was, around = Path(remembered[name]), Path(remembered["data"])
    places = [was]
    if was.is_relative_to(around):
        places.insert(0, data / was.relative_to(around))
    elif was.is_relative_to(around.parent):
        places.insert(0, Path(os.path.abspath(data)).parent / was.relative_to(around.parent))
    if not (place := next((place for place in places if place.exists()), None)):
        raise InputError(
            f"The run was made with --{name} {was}, which is gone. Give its new place, or "
            f"--{name} '' to do without."
        )
    return place
