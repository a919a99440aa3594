"""The tags in VOC's `ImageSets/Main`, where `dog_train.txt` has lines such as `2007_000027 -1`."""

import re
from collections import defaultdict
from pathlib import Path

from ...errors import InputError
from ...store.files import read_lines, visible_files
from .index import ImageIndex

_LINE = re.compile(r"(.+?)\s+([+-]?1|0)")


def read_class_lists(folder: Path, index: ImageIndex) -> dict[str, dict[str, bool | None]]:
    """Whether each image has each class. None stands for VOC's 0: it is there, but hard to see."""
    paths = [folder / name for name in visible_files(folder, {".txt"})] if folder.is_dir() else []
    lists = {path: read_lines(path) for path in paths}
    splits = [path.stem for path, lines in lists.items() if not _has_flags(lines, index)]
    splits += ["train", "val", "trainval", "test"]
    by_name: dict[str, dict[str, bool | None]] = defaultdict(dict)
    for path, lines in lists.items():
        if path.stem in splits:
            continue
        shorter = [path.stem.removesuffix(f"_{split}") for split in splits]
        tag = min([name for name in shorter if name != path.stem], key=len, default=None)
        tag = tag or path.stem.rpartition("_")[0] or path.stem
        matches = {number: _LINE.fullmatch(line) for number, line in enumerate(lines, 1) if line}
        zero = None if any(line.endswith("-1") for line in lines) else False
        for number, match in matches.items():
            if not match:
                raise InputError(f"{path}, line {number} is not an image's name and 1 or -1.")
            by_name[match[1]][tag] = zero if match[2] == "0" else match[2] != "-1"
    by_file: dict[str, dict[str, bool | None]] = defaultdict(dict)
    for name, flags in by_name.items():
        if index.candidates(name):  # people keep VOC's whole lists beside a part of its images
            by_file[index.find(name)] |= flags
    return by_file


def _has_flags(lines: list[str], index: ImageIndex) -> bool:
    return any(_LINE.fullmatch(line) and not index.candidates(line) for line in lines)
