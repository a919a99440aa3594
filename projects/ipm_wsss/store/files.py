"""Whole-or-nothing writes, the small text formats, and finding files."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError

RUN_MANIFEST = "run.json"
_SCRATCH_SUFFIX = ".part"
_LITTER = ("__MACOSX", "@eaDir")  # thumbnails and resource forks, in folders that are not hidden


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """A file that becomes `path` only once the block has finished writing it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(8).hex()}{_SCRATCH_SUFFIX}")
    try:
        with scratch.open("wb") as file:
            yield file
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def remove_scratch_files(folder: Path) -> None:
    """What `atomic` left behind when its process was killed."""
    for path in folder.rglob(f".*{_SCRATCH_SUFFIX}"):
        path.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic(path) as file:
        file.write(text.encode(errors="backslashreplace"))  # a file's name need not be UTF-8


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_text(path: Path, most_megabytes: int = 100) -> str:
    """A user's text file."""
    try:
        if path.stat().st_size > most_megabytes * 10**6:
            raise InputError(f"{path} is larger than the limit of {most_megabytes} MB.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return text


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines()]


def visible_files(folder: Path, suffixes: Collection[str] | None = None) -> list[str]:
    """Sorted relative paths at any depth, less hidden files and the folders of our own runs."""

    def within(here: Path, prefix: str, ancestors: frozenset[Path]) -> Iterator[str]:
        if here.resolve() in ancestors or (ancestors and _is_run(here)):  # a link may loop
            return
        try:
            entries = list(os.scandir(here))
        except OSError as error:
            raise InputError(f"Cannot read the folder {here}: {error.strerror}.") from error
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _LITTER:
                continue
            if os.path.isdir(entry):  # False for a link to itself, where `is_dir` raises
                yield from within(
                    Path(entry), f"{prefix}{entry.name}/", ancestors | {here.resolve()}
                )
            elif suffixes is None or os.path.splitext(entry.name)[1].lower() in suffixes:
                yield prefix + entry.name

    return sorted(within(folder, "", frozenset()))


def without_suffix(relative: str) -> str:
    """An image's id, from its path within its folder."""
    return relative.rpartition(".")[0]


def _is_run(folder: Path) -> bool:
    manifest = folder / RUN_MANIFEST
    return manifest.is_file() and b"ipm_wsss_run_format" in manifest.read_bytes()
