"""Whole-or-nothing writes, telling damage, the small text formats, and finding files."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from PIL import Image

from ..errors import InputError, require_no_loop

RUN_MANIFEST = "run.json"
SCRATCH_SUFFIX = ".part"
_LITTER = ("__MACOSX", "@eaDir")  # thumbnails and resource forks, in folders that are not hidden
_SIGNS_OF_DAMAGE = (
    *(EOFError, LookupError, OSError, RuntimeError, SyntaxError, TypeError, ValueError),
    *(zipfile.BadZipFile, zlib.error),
)
_REMAKE = "Give the command that made it again."


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """A file that becomes `path` only once the block has finished writing it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(8).hex()}{SCRATCH_SUFFIX}")
    try:
        with scratch.open("wb") as file:
            yield file
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def new_path(out: Path) -> Iterator[Path]:
    """A scratch path for a file or a folder, which becomes `out` when the block ends."""
    require_no_loop(out)
    if out.is_file() or any(out.glob("*")):
        raise InputError(f"{out} exists already. Choose a new --out.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix=".", dir=out.parent)
    except OSError as error:
        raise InputError(f"Cannot write to {out.parent}: {error.strerror}.") from error
    with scratch as folder:
        yield Path(folder, "export")
        if out.is_dir():
            out.rmdir()
        Path(folder, "export").replace(out)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as file:
        file.write(content)


def as_bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # a file's name need not be UTF-8


def write_text(path: Path, text: str) -> None:
    write_bytes(path, as_bytes(text))


def json_text(content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def write_json(path: Path, content: Any) -> None:
    write_text(path, json_text(content))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_file(path: Path) -> str:
    return digest(path.read_bytes())


def damaged(path: Path, remedy: str = _REMAKE) -> InputError:
    return InputError(f"{path} is damaged. {remedy}")


@contextmanager
def reading(path: Path, remedy: str = _REMAKE) -> Iterator[None]:
    """Names a file of ours that the block cannot make sense of."""
    try:
        yield
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except _SIGNS_OF_DAMAGE as error:
        raise damaged(path, remedy) from error


def is_whole(path: Path) -> bool:
    """By the format's own checks. One that has none passes."""
    try:
        if path.suffix == ".png":
            with Image.open(path) as image:
                image.verify()
        elif path.suffix in (".npz", ".pth"):
            with zipfile.ZipFile(path) as archive:
                return archive.testzip() is None
    except _SIGNS_OF_DAMAGE:
        return False
    return True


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

    def within(here: Path, prefix: str, ancestors: frozenset[str]) -> Iterator[str]:
        if os.path.realpath(here) in ancestors or (ancestors and is_run(here)):  # a link may loop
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
                    Path(entry), f"{prefix}{entry.name}/", ancestors | {os.path.realpath(here)}
                )
            elif suffixes is None or os.path.splitext(entry.name)[1].lower() in suffixes:
                yield prefix + entry.name

    return sorted(within(folder, "", frozenset()))


def without_suffix(relative: str) -> str:
    """An image's id, from its path within its folder."""
    return relative.rpartition(".")[0]


def is_run(folder: Path) -> bool:
    manifest = folder / RUN_MANIFEST
    return manifest.is_file() and b"ipm_wsss_run_format" in manifest.read_bytes()
