"""One subfolder a class."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from pathlib import Path

from ...errors import InputError, some
from ...store.classes import name_key
from ...store.files import without_suffix
from ...store.images import MASK_ENDING
from .index import ImageIndex
from .splits import holds_out, is_split
from .tagging import CLASSES, Tagging

_PHOTOS = re.compile(r"images|imgs|photos|data(set)?", re.I)
_MASKS = re.compile(r"masks|labels|annotations|ground[ _-]?truths?|truth|gt", re.I)


def read_class_folders(index: ImageIndex, classes: Collection[str]) -> Tagging:
    """An image that was copied into several folders has all their tags, in each copy.

    `classes` are the keys of the names in `classes.txt`.
    """
    masks = {f"{without_suffix(file)}{MASK_ENDING}.png" for file in index.files}
    folder_of = {f: f.partition("/")[0] for f in index.files if "/" in f and f not in masks}
    if not folder_of:
        raise InputError(
            f"{index.folder} has no subfolder of images for each class. Give the tags with --tags."
        )
    _refuse_other_layouts(index.folder, {file.rpartition("/")[0] for file in folder_of}, classes)
    tagging = Tagging(index.folder, reading=["Tags: the names of the subfolders"])
    for file, name in folder_of.items():
        tagging.add(file, [name])
    with tagging.collecting():
        for copies in _copies(index, folder_of):
            for file in copies:
                tagging.add(file, [folder_of[other] for other in copies])
    tagging.note_left_out(index, "are in no class folder, or are the masks of others")
    return tagging


def _refuse_other_layouts(root: Path, folders: set[str], classes: Collection[str]) -> None:
    inner = defaultdict(set)
    for folder in sorted(folders):
        top, _, rest = folder.partition("/")
        inner[top].add(rest)
    if unlisted := [top for top in inner if name_key(top) not in classes]:
        nested = [top for top in unlisted if inner[top] - {""}]
        within = [name_key(rest) for top in inner for rest in inner[top] if rest]
        # Splits have the same class folders, whatever they are called.
        mirrored = 1 < len({*within}) < len(within)
        wrapped = len(inner) == 1 and len(within) > 1
        named = [top for top in unlisted if is_split(top) or _PHOTOS.fullmatch(top)]
        named += [top for top in nested if holds_out(top) is not None]
        if named or (nested and (mirrored or wrapped)):
            likely = min(nested, key=lambda top: holds_out(top) is not False, default=None)
            example = f", such as {root / likely}" if likely else ""
            raise InputError(
                f"The subfolders of {root} ({some(sorted({*named}) or nested)}) may be splits or "
                f"parts of the set, not classes. Give the folder that holds only class folders"
                f"{example}, or the tags with --tags. If they are classes, list all in {CLASSES}."
            )
    for folder in sorted(folders):
        if any(_MASKS.fullmatch(p) and name_key(p) not in classes for p in folder.split("/")):
            raise InputError(
                f"{root / folder} may hold masks, not photos. Move it out of {root}, or give the "
                f"tags with --tags. If it is a class, list all classes in {CLASSES}."
            )


def _copies(index: ImageIndex, folder_of: dict[str, str]) -> list[list[str]]:
    def alike(files: Iterable[str], key: Callable[[str], Hashable]) -> list[list[str]]:
        groups = defaultdict(list)
        for file in files:
            groups[key(file)].append(file)
        return [group for group in groups.values() if len({folder_of[f] for f in group}) > 1]

    def content(file: str) -> bytes:
        return hashlib.sha256((index.folder / file).read_bytes()).digest()

    try:
        same_size = alike(folder_of, lambda file: (index.folder / file).stat().st_size)
        return [copies for group in same_size for copies in alike(group, content)]
    except OSError as error:
        raise InputError(f"Cannot read the image {error.filename}: {error.strerror}") from error
