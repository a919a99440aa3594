"""Stages' folders, each with a record of the files that we put there and what we made them from.

A file is deleted only if its record shows that we wrote it, and that it is still as we wrote it.
"""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

from ..threads import in_threads
from .files import SCRATCH_SUFFIX, digest_of_file, is_whole, read_json, write_json
from .seal import is_unedited

RECORDS = "records"
WEIGHTS_FILE, RESUME_FILE, CONFIG_FILE = "weights.pth", "resume.pth", "config.py"

# What a training leaves beside its weights. MMEngine names each try's logs after its time.
_BY_PRODUCT = re.compile(
    rf"{RESUME_FILE}|{CONFIG_FILE}|(\d{{8}}_\d{{6}})/(\1\.log|\1\.json|vis_data/.*)"
)


@dataclass
class Made:
    """A stage's record. Keys are digests of everything that a result is made from."""

    key: str = ""
    sources: dict[str, str] = field(default_factory=dict)  # the key's parts, to say what changed
    reads: list[str] = field(default_factory=list)  # stages
    keys: dict[str, str] = field(default_factory=dict)  # of each file that it is to hold
    digests: dict[str, str] = field(default_factory=dict)  # of those files, once it is done
    done: bool = False
    seconds: float = 0


class Shelf:
    """`set_aside` takes each file that is in the way, but not ours to delete."""

    def __init__(self, root: Path, set_aside: Callable[[Path], None]) -> None:
        self.root, self._set_aside = root, set_aside
        self.records: dict[str, Made] = {}
        self.reload()

    def reload(self) -> None:
        self.records.clear()
        for path in sorted((self.root / RECORDS).glob("*.json")):
            with suppress(ValueError, TypeError):  # without its record, a stage is made again
                self.records[path.stem] = Made(**read_json(path))

    def folder(self, stage: str) -> Path:
        return self.root / stage

    def record_file(self, stage: str) -> Path:
        return self.root / RECORDS / f"{stage}.json"

    def made(self, stage: str) -> Made:
        return self.records.get(stage) or Made()

    def save(self, stage: str, made: Made) -> None:
        self.records[stage] = made
        write_json(self.record_file(stage), vars(made))

    def claim(self, stage: str, digests: Mapping[str, str]) -> None:
        """Take these files as ours, and as out of date."""
        if digests:
            made = self.made(stage)
            keys = made.keys | dict.fromkeys(digests, "")
            self.save(stage, replace(made, keys=keys, digests={**made.digests, **digests}))

    def holds(self, stage: str, made: Made) -> bool:
        """Whether the folder has all the files of this record, unchanged."""
        files = dict(self._files(stage))
        pairs = made.digests.items()
        return made.done and all(n in files and digest_of_file(files[n]) == d for n, d in pairs)

    def intact(self, stage: str, keys: Mapping[str, str]) -> set[str]:
        """The files that were made from these keys, and have come to no harm."""
        made = self.made(stage)

        def sound(name: str) -> bool:
            known = made.digests.get(name)
            return digest_of_file(files[name]) == known if known else is_whole(files[name])

        files = {n: path for n, path in self._files(stage) if made.keys.get(n, 0) == keys.get(n)}
        return set(compress(files, in_threads(sound, files)))

    def strangers(self, stage: str) -> list[str]:
        """The files that we did not write, or that were changed since."""
        return [name for name, path in self._files(stage) if not self._owns(stage, name, path)]

    def begin(self, stage: str, wanted: Made, intact: Collection[str]) -> None:
        """Make room for the files of `wanted`, other than those that are there and `intact`."""
        old = self.made(stage)
        for name, path in self._files(stage):
            by_product = WEIGHTS_FILE in wanted.keys and _BY_PRODUCT.fullmatch(name)
            resumable = by_product and old.key == wanted.key and is_whole(path)
            if name in intact or resumable:
                continue
            if self._owns(stage, name, path):
                path.unlink()
            elif name in wanted.keys or by_product:
                self._set_aside(path)
        digests = wanted.digests | {n: old.digests[n] for n in intact if n in old.digests}
        self.save(stage, replace(wanted, digests=digests, seconds=old.seconds))

    def finish(self, stage: str, seconds: float | None) -> None:
        made, files = self.made(stage), dict(self._files(stage))
        keys = {name: key for name, key in made.keys.items() if name in files}
        digests = {name: made.digests.get(name) or digest_of_file(files[name]) for name in keys}
        seconds = made.seconds if seconds is None else round(seconds, 1)
        self.save(stage, replace(made, keys=keys, digests=digests, done=True, seconds=seconds))
        if WEIGHTS_FILE in keys:
            (self.folder(stage) / RESUME_FILE).unlink(missing_ok=True)

    def empty(self, stage: str, set_aside: bool = True) -> None:
        """Delete the stage's files, but not its record. Those of others are set aside, or stay."""
        for name, path in self._files(stage):
            if self._owns(stage, name, path):
                path.unlink()
            elif set_aside:
                self._set_aside(path)
        remove_empty_folders(self.folder(stage))

    def _owns(self, stage: str, name: str, path: Path) -> bool:
        made = self.made(stage)
        if name in made.digests:
            return path.is_file() and digest_of_file(path) == made.digests[name]
        by_product = WEIGHTS_FILE in made.keys and _BY_PRODUCT.fullmatch(name)
        scratch = path.name.startswith(".") and path.suffix == SCRATCH_SUFFIX
        if name in made.keys and path.suffix == ".png":  # of an interrupted stage
            return is_whole(path) and is_unedited(path)
        return name in made.keys or bool(by_product) or scratch

    def _files(self, stage: str) -> Iterator[tuple[str, Path]]:
        """From the disk, never from a record: nothing outside the folder can be named."""
        folder = self.folder(stage)
        for parent, folders, files in os.walk(folder):
            here = Path(parent)
            prefix = "" if here == folder else f"{here.relative_to(folder).as_posix()}/"
            for name in files + [name for name in folders if (here / name).is_symlink()]:
                yield prefix + name, here / name


def remove_empty_folders(top: Path) -> None:
    for parent, _, _ in os.walk(top, topdown=False):
        with suppress(OSError):  # it is not empty
            os.rmdir(parent)
