"""The images in a folder, and which of them a name in a table or list means."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from ...errors import InputError, some
from ...store.files import visible_files, without_suffix
from ...store.images import IMAGE_SUFFIXES


class ImageIndex:
    """Names are only looked up here and never opened, so none can lead out of the folder."""

    def __init__(self, folder: Path, skip: Sequence[Path] = ()) -> None:
        self.folder, self._root = folder, folder.resolve()
        inner = [path.resolve() for path in skip if self._root in path.resolve().parents]
        skipped = tuple(f"{path.relative_to(self._root).as_posix()}/" for path in inner)
        self.files = [f for f in visible_files(folder, IMAGE_SUFFIXES) if not f.startswith(skipped)]
        if not self.files:
            raise InputError(f"{folder} holds no images ({', '.join(sorted(IMAGE_SUFFIXES))}).")
        self._exact = self._table(str)

    def candidates(self, name: str) -> list[str]:
        """The files that fit `name` best: as typed, else in any letter case, else by name alone."""
        if name in self._exact:
            return self._exact[name]
        parts = [p for p in name.strip().replace("\\", "/").split("/") if p not in ("", ".")]
        # A table made elsewhere may spell out the way to the folder: C:\me\photos\a.jpg.
        starts = [0] + [n + 1 for n, part in enumerate(parts) if _loose(part) in self._own_names]
        for relative in ("/".join(parts[start:]) for start in starts):
            if found := self._exact.get(relative) or self._any_case.get(_loose(relative)):
                return found
        return self._by_name.get(_loose(parts[0]), []) if len(parts) == 1 else []

    def find(self, name: str) -> str:
        found = self.candidates(name)
        if not found:
            raise InputError(f"{self.folder} has no image {name!r}.")
        if len(found) > 1:
            raise InputError(f"{name!r} could be {some(found)}. Give its folder and suffix.")
        return found[0]

    def _table(self, key: Callable[[str], str]) -> dict[str, list[str]]:
        """Each file by the key of its path and, unless that names another file, of its id."""
        by_path, by_id = defaultdict(list), defaultdict(list)
        for file in self.files:
            by_path[key(file)].append(file)
            by_id[key(without_suffix(file))].append(file)
        return dict(by_id) | dict(by_path)

    @cached_property
    def _own_names(self) -> set[str]:
        return {_loose(self.folder.name), _loose(self._root.name)}

    @cached_property
    def _any_case(self) -> dict[str, list[str]]:
        return self._table(_loose)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._table(lambda path: _loose(path.rpartition("/")[2]))


def _loose(name: str) -> str:
    """macOS stores accents decomposed, and spreadsheets slip in no-break spaces."""
    return unicodedata.normalize("NFKC", name).casefold()
