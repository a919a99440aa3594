"""One subfolder a class."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from ...errors import InputError, some
from .index import ImageIndex
from .tagging import Tagging

_NO_CLASSES = {
    "train",
    "training",
    "val",
    "valid",
    "validation",
    "test",
    "images",
    "masks",
    "labels",
}


def read_class_folders(index: ImageIndex) -> Tagging:
    """An image that was copied into several folders has all their tags, in each copy."""
    folder_of = {file: file.partition("/")[0] for file in index.files if "/" in file}
    if not folder_of:
        raise InputError(
            f"{index.folder} has no subfolder of images for each class. Give the tags with --tags."
        )
    names = sorted({*folder_of.values()})
    if {name.casefold() for name in names} <= _NO_CLASSES and names != ["train"]:
        raise InputError(
            f"The subfolders of {index.folder} ({some(names)}) are no classes. "
            "Give the folder that holds the class folders, or the tags with --tags."
        )
    tagging = Tagging(index.folder)
    for file, name in folder_of.items():
        tagging.add(file, [name])
    with tagging.collecting():
        for copies in _copies(index, folder_of):
            for file in copies:
                tagging.add(file, [folder_of[other] for other in copies])
    tagging.note_left_out(index, "are in no class folder")
    return tagging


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
