"""The one error that is the user's to mend."""

import errno
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path

_MOST_CHOICES = 30
_PATH_FAULTS = (
    *(errno.EACCES, errno.EPERM, errno.EROFS, errno.ELOOP),
    *(errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG),
)


class InputError(Exception):
    """Wrong input. Commands print the message alone and exit with status 2."""

    @classmethod
    def listing(cls, problems: Sequence[str], limit: int = 50) -> "InputError":
        """One error for several problems, a line each."""
        rest = [f"... and {len(problems) - limit} more."] if len(problems) > limit else []
        heading = [f"{len(problems)} problems:"] if len(problems) > 1 else []
        return cls("\n".join([*heading, *problems[:limit], *rest]))


@contextmanager
def unusable_paths() -> Iterator[None]:
    """Names a path that is read-only, forbidden or otherwise no place for a file."""
    try:
        yield
    except OSError as error:
        if error.errno not in _PATH_FAULTS or error.filename is None:
            raise
        raise InputError(f"Cannot use {error.filename}: {error.strerror}.") from error


def require_no_loop(*paths: str | Path | None) -> None:
    """`Path.exists` takes a loop of links for a missing file, and `resolve` crashes on it."""
    for path in filter(None, paths):
        with unusable_paths(), suppress(FileNotFoundError):
            os.stat(path)


def some(items: Sequence[str], limit: int = 5) -> str:
    """The first few of `items`, for a message."""
    rest = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no name is near."""
    matches = get_close_matches(name, sorted(known), n=1)
    return f" Did you mean {matches[0]!r}?" if matches else ""


def unknown(kind: str, name: str, known: Iterable[str], place: str = "") -> InputError:
    """The error for a name that is not among `known`, with the nearest one.

    `place` is what stands before the name where the user typed it.
    """
    choices = sorted(known)
    listed = f" Choose from: {', '.join(choices)}." if 0 < len(choices) <= _MOST_CHOICES else ""
    return InputError(f"Unknown {kind} {place + name!r}.{nearest(name, choices)}{listed}")
