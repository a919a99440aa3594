"""Which of a run's images a correction is for."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ..datasets.readers.index import ImageIndex
from ..errors import InputError, some
from ..store.classes import name_key
from ..store.files import without_suffix
from ..structures import Collection

_COPY = re.compile(r"(?:^|.*[/\\])[0-9a-f]{8}(?:-|__)([^/\\]+)")  # as Label Studio names its own


class ImageNames:
    """Collects the names in `source` that fit no image, and the problems with the others."""

    def __init__(self, collection: Collection, source: Path) -> None:
        self._collection, self._source = collection, source
        self._ids = {record.id for record in collection.training}
        self._found: dict[str, str] = {}
        self._strangers: list[str] = []
        self.problems: list[str] = []

    def find(self, name: str) -> str | None:
        """The image's id. `name` ends in a suffix, which need not be the photo's."""
        found = self._candidates(name)
        if not found:
            self._strangers.append(name)
        elif len(found) > 1:
            self.problems.append(
                f"{self._source}: {name!r} could be {some(found)}. Give its folder in the name."
            )
        elif (earlier := self._found.get(found[0])) is not None:
            self.problems.append(
                f"{self._source} has {found[0]} twice, as {earlier!r} and {name!r}. Remove one."
            )
        else:
            self._found[found[0]] = name
            return found[0]
        return None

    def check(self) -> None:
        if self.problems:
            raise InputError.listing(self.problems)
        if not self._found:
            raise InputError(
                f"{self._source} has none of the images that the run makes masks for, such as "
                f"{min(self._ids)!r}. It has: {some(self._strangers) or 'no image'}."
            )

    def notes(self) -> list[str]:
        note = f"The run makes no mask for these, so they are not used: {some(self._strangers)}."
        return [note] * bool(self._strangers)

    def _candidates(self, name: str) -> list[str]:
        if without_suffix(name) in self._ids:
            return [without_suffix(name)]
        for spelling in filter(None, (name, without_suffix(name))):
            if found := {*map(without_suffix, self._index.candidates(spelling))} & self._ids:
                return sorted(found)
        copy = _COPY.fullmatch(unquote(name))
        return self._uploaded.get(_as_uploaded(without_suffix(copy[1])), []) if copy else []

    @cached_property
    def _index(self) -> ImageIndex:
        return ImageIndex(self._collection.image_folder, [self._source])

    @cached_property
    def _uploaded(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for name in sorted(self._ids):
            ids[_as_uploaded(name.rpartition("/")[2])].append(name)
        return ids


def _as_uploaded(name: str) -> str:
    """An upload loses its folder, its spaces and most punctuation."""
    return re.sub(r"[^-\w.]", "", name_key(name).replace(" ", "_"))
