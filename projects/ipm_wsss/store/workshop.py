"""A run's folder, for the one process that changes it."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..errors import InputError
from . import journal
from .files import (
    RUN_MANIFEST,
    as_bytes,
    digest,
    digest_of_file,
    json_text,
    write_bytes,
    write_json,
)
from .run import (
    REPLACED,
    RUN_FORMAT,
    SET_ASIDE,
    UNFINISHED,
    locked,
    read_manifest,
    refuse_folder_of_a_run,
)
from .shelf import RECORDS, Shelf, remove_empty_folders


class Workshop(ExitStack):
    """A context that holds the run's lock. Nothing is written until `begin`.

    A result that has an older one to replace is built on the shelf `unfinished`. `publish` then
    moves it to `current`, and the older one to `replaced`.
    """

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        refuse_folder_of_a_run(path)
        self.set_aside_files: list[Path] = []
        self._is_new = not ((path / RUN_MANIFEST).exists() or any(path.glob(f"{RECORDS}/*.json")))
        if self._is_new and (path.is_file() or any(p.name[0] != "." for p in path.glob("*"))):
            raise InputError(f"{path} holds other files than a run's. Choose a new folder.")
        with ExitStack() as opening:
            if not self._is_new:
                read_manifest(path)  # refuse someone's folder before putting a lock file in it
                opening.enter_context(locked(path))
                journal.finish(path)
            self.manifest = read_manifest(path)
            self.current, self.unfinished, self.replaced = self._shelves = [
                Shelf(path / name, self.set_aside) for name in ("", UNFINISHED, REPLACED)
            ]
            self._on_disk = dict(self.current.records)
            self._recognise_restored()
            self.push(opening.pop_all())

    @property
    def options(self) -> dict[str, Any]:
        return self.manifest.get("options", {})

    def begin(self, options: Mapping[str, Any]) -> None:
        """`options` are those that the run is to remember."""
        if self._is_new:
            self.path.mkdir(parents=True, exist_ok=True)
            self.enter_context(locked(self.path))
            if read_manifest(self.path):
                raise InputError(f"Another run has just worked in {self.path}.")
        for stage, made in self.current.records.items():
            if made is not self._on_disk.get(stage):
                self.current.save(stage, made)
        self.manifest = {"summaries": {}, **self.manifest, "ipm_wsss_run_format": RUN_FORMAT}
        self.manifest.pop("stages", None)  # format 1 had these in place of records
        self.note("options", options)

    def note(self, key: str, value: Any) -> None:
        """In the manifest."""
        self.manifest[key] = value
        write_json(self.path / RUN_MANIFEST, self.manifest)

    def publish(self, summaries: Mapping[str, str], stages: Sequence[str] = ()) -> None:
        """In one step, write files such as `classes.txt`, and replace `stages`.

        A stage that is not on the shelf `unfinished` is replaced by nothing.
        """
        written = self.manifest["summaries"]
        contents = {name: as_bytes(text) for name, text in summaries.items()}
        for name in [*summaries, *(name for name in written if name.split("/")[0] in stages)]:
            path = self.path / name
            harmless = (written.get(name), digest(contents.get(name, b"")))
            if path.is_file() and digest_of_file(path) not in harmless:
                self.set_aside(path, copy=True)
        written.update({name: digest(content) for name, content in contents.items()})
        contents[RUN_MANIFEST] = as_bytes(json_text(self.manifest))
        overwrites = []
        for name, content in contents.items():
            draft = self.unfinished.root / f".{name.replace('/', '.')}"
            write_bytes(draft, content)
            overwrites.append((draft, self.path / name))
        journal.commit(self.path, [m for stage in stages for m in self._swap(stage)], overwrites)
        remove_empty_folders(self.unfinished.root)
        for shelf in self._shelves if stages else ():
            shelf.reload()

    def set_aside(self, path: Path, copy: bool = False) -> None:
        self.set_aside_files.append(put_aside(self.path, path, copy))

    def _recognise_restored(self) -> None:
        """A folder that the user moved back from `replaced` is that result again, not an edit."""
        for stage, earlier in self.replaced.records.items():
            if self.replaced.folder(stage).exists() or not self.current.holds(stage, earlier):
                continue
            if not self.current.holds(stage, self.current.made(stage)):
                self.current.records[stage] = earlier

    def _swap(self, stage: str) -> list[journal.Move]:
        """Other people's files stay where they were, unless the new result has their name."""
        here, old = self.current.folder(stage), self.replaced.folder(stage)
        new = self.unfinished.made(stage)
        moves = []
        if here.exists():
            if old.is_symlink():  # what it leads to is outside the run
                self.set_aside(old)
            self.replaced.empty(stage)
            self.replaced.record_file(stage).unlink(missing_ok=True)
            moves += _move(stage, self.current, self.replaced)
        else:
            self.current.record_file(stage).unlink(missing_ok=True)
        if new.done:
            moves += _move(stage, self.unfinished, self.current)
        staying = (name for name in self.current.strangers(stage) if name not in new.keys)
        return moves + [(old / name, here / name) for name in staying]


def put_aside(run: Path, path: Path, copy: bool = False) -> Path:
    """To a folder from which nothing is ever deleted. Returns the new place."""
    parts = path.relative_to(run).parts
    target = wanted = Path(run, SET_ASIDE, *parts[parts[0] in (UNFINISHED, REPLACED) :])
    number = 1
    while target.exists() or target.is_symlink():
        number += 1
        target = wanted.with_stem(f"{wanted.stem}.{number}")
    target.parent.mkdir(parents=True, exist_ok=True)
    (shutil.copy if copy else shutil.move)(path, target)
    return target


def _move(stage: str, source: Shelf, target: Shelf) -> list[journal.Move]:
    pairs = ((way(source, stage), way(target, stage)) for way in (Shelf.folder, Shelf.record_file))
    return [pair for pair in pairs if pair[0].exists()]
