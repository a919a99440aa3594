"""One subfolder a class."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from pathlib import Path
from posixpath import commonpath

from ...errors import InputError, some
from ...store.classes import name_key
from ...store.files import without_suffix
from .index import ImageIndex
from .splits import holds_out, is_split, paired_splits
from .tagging import CLASSES, Tagging

_PHOTOS = re.compile(r"images|imgs|photos|data(set)?", re.I)
_MASK_FILE = re.compile(r"(.+)[_-](mask|gt|label|seg(mentation)?)(_\d+)?\.\w+", re.I)
_MASKS = re.compile(r"masks|labels|annotations|ground[ _-]?truths?|truth|gt", re.I)


def read_class_folders(index: ImageIndex, classes: Collection[str]) -> Tagging:
    """An image that was copied into several folders has all their tags, in each copy.

    `classes` are the keys of the names in `classes.txt`.
    """
    ids = {*map(without_suffix, index.files)}
    masks = {f for f in index.files if (match := _MASK_FILE.fullmatch(f)) and match[1] in ids}
    folder_of = {f: f.partition("/")[0] for f in index.files if "/" in f and f not in masks}
    if not folder_of:
        raise InputError(
            f"{index.folder} has no subfolder of images for each class. Give the tags with --tags."
        )
    folders = {file.rpartition("/")[0] for file in folder_of}
    _refuse_splits(index.folder, folders, classes)
    _refuse_masks(index.folder, folder_of, classes)
    tagging = Tagging(index.folder, reading=["Tags: the names of the subfolders"])
    for file, name in folder_of.items():
        tagging.add(file, [name])
    with tagging.collecting():
        for copies in _copies(index, folder_of):
            for file in copies:
                tagging.add(file, [folder_of[other] for other in copies])
    tagging.note_left_out(index, "are in no class folder, or are the masks of others")
    return tagging


def _refuse_splits(root: Path, folders: set[str], classes: Collection[str]) -> None:
    inner = defaultdict(set)  # the innermost folders; "" stands for the folder itself
    for folder in sorted(folders):
        top, *rest = folder.split("/")
        # An archive often unpacks into a second folder of its own name.
        rest = [p for p in rest if p != top and not (_PHOTOS.fullmatch(p) or _MASKS.fullmatch(p))]
        inner[top].add(name_key(rest[-1]) if rest else "")
    unlisted = [top for top in inner if name_key(top) not in classes]
    nested = [top for top in unlisted if inner[top] - {""}]
    named = [top for top in unlisted if is_split(top) or _PHOTOS.fullmatch(top)]
    named += [top for top in nested if holds_out(top) is not None] + paired_splits(unlisted)
    # Whatever splits are called, they have the same class folders, or only one of them has any.
    within = [rest for top in inner for rest in inner[top] if rest]
    mirrored = nested and len({*within}) < len(within)
    lone = len(nested) == 1 and len(inner) <= 3 and len(within) > 1 and "" not in inner[nested[0]]
    if named or mirrored or lone:
        likely = max(nested, key=lambda t: (len(inner[t]), "train" in t.lower()), default=None)
        parents = [folder.rpartition("/")[0] for folder in folders]
        parents = [parent for parent in parents if parent.partition("/")[0] == likely]
        example = f", such as {root / commonpath(parents)}" if likely else ""
        raise InputError(
            f"The subfolders of {root} ({some(sorted({*named}) or nested)}) may be splits or "
            f"parts of the set, not classes. Give the folder that holds only class folders"
            f"{example}, or the tags with --tags. If they are classes, list all in {CLASSES}."
        )


def _refuse_masks(root: Path, files: Collection[str], classes: Collection[str]) -> None:
    """`masks` beside `gloves` is a class, if it holds JPEGs with names of their own."""
    stems = Counter(without_suffix(file.rpartition("/")[2]) for file in files)
    for file in files:
        folder, _, name = file.rpartition("/")
        is_photo = name.lower().endswith((".jpg", ".jpeg")) and stems[without_suffix(name)] == 1
        parts = folder.split("/")[is_photo:]
        if any(_MASKS.fullmatch(part) and name_key(part) not in classes for part in parts):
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
