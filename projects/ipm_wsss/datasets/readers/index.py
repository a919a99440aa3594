"""The images in a folder, and which of them a name in a table or list means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ...errors import InputError, some
from ...store.files import without_suffix
from ...store.images import list_images
from .splits import holds_out

_UPLOAD = re.compile(r"(?<=/data/upload/)(\d+/)?[0-9a-f]{8}-")  # Label Studio renames its copies
_DATE = re.compile(r"[\d/]+")
_URL_QUERY = re.compile(r"(?<=local-files/)\?d=|\?[^/]*=.*")


class ImageIndex:
    """Names are only looked up here and never opened, so none can lead out of the folder."""

    def __init__(
        self, folder: Path, skip: Sequence[Path] = (), tag_suffixes: tuple[str, ...] = ()
    ) -> None:
        self.folder, self._root = folder, folder.resolve()
        self.files, self.notes = list_images(folder, skip, tag_suffixes)
        if not self.files:
            raise InputError(" ".join([f"{folder} holds no images.", *self.notes]))
        self._exact = self._table(str)
        self._found_as: dict[str, tuple[str, str]] = {}

    def candidates(self, name: str) -> list[str]:
        return self._exact.get(name) or self._search(name)[0]

    def find(self, name: str) -> str:
        """The one file that `name` means. Paths to two places cannot both mean the same file."""
        found, prefix = (self._exact[name], "") if name in self._exact else self._search(name)
        if not name:
            raise InputError("The image's name is empty.")
        if not found:
            raise InputError(f"{self.folder} has no image {name!r}.")
        if len(found) > 1:
            raise InputError(f"{name!r} could be {some(found)}. Give its folder and suffix.")
        earlier_prefix, earlier = self._found_as.setdefault(found[0], (prefix, name))
        if earlier_prefix != prefix:
            raise InputError(
                f"{earlier!r} and {name!r} both fit only {found[0]}. Remove the one that is not "
                f"in {self.folder}, or write both as paths within it."
            )
        return found[0]

    def _search(self, name: str) -> tuple[list[str], str]:
        """The files that fit best, and the start of `name` that leads to another machine's copy."""
        name = name.strip().replace("\\", "/")
        as_url = unquote(_URL_QUERY.sub("", name)).replace("\\", "/")
        for spelling in dict.fromkeys((name, as_url)):
            parts = [part for part in spelling.split("/") if part not in ("", ".")]
            for start in range(len(parts)):
                relative = "/".join(parts[start:])
                found = self._exact.get(relative) or self._any_case.get(_loose(relative))
                if not start or _loose(parts[start - 1]) in self._own_names:
                    if found := found or self._by_ending(relative):
                        return found, ""
                elif found and self._is_foreign(parts[start - 1]) and not _DATE.fullmatch(name):
                    return found, _loose("/".join(parts[:start]))
        if upload := _UPLOAD.search(as_url):
            return self._by_ending(as_url[upload.end() :]), as_url[: upload.end()]
        return [], ""

    def _by_ending(self, relative: str) -> list[str]:
        """A name may lack its outer folders."""
        folder, _, name = _loose(relative).rpartition("/")
        files = self._by_name.get(name, [])
        if not folder:
            return files
        return [
            file for file in files if f"/{_loose(file)}".rpartition("/")[0].endswith(f"/{folder}")
        ]

    def _is_foreign(self, folder: str) -> bool:
        """`cat/1.jpg` is not the `1.jpg` beside `cat`, nor is `test/1.jpg` the one in `train`."""
        splits = {holds_out(folder), holds_out(self._root.name)}
        return folder != ".." and _loose(folder) not in self._subfolders and splits != {True, False}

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
    def _subfolders(self) -> set[str]:
        return {*map(_loose, {file.partition("/")[0] for file in self.files if "/" in file})}

    @cached_property
    def _any_case(self) -> dict[str, list[str]]:
        return self._table(_loose)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._table(lambda path: _loose(path.rpartition("/")[2]))


def _loose(name: str) -> str:
    """macOS stores accents decomposed, and spreadsheets slip in no-break spaces."""
    return unicodedata.normalize("NFKC", name).casefold()
