"""Looks a data set over before any work is spent on it."""

from collections.abc import Sequence

from ..errors import InputError
from ..store.images import opened
from ..structures import Record

_MOST_SHOWN = 20


def check_images(records: Sequence[Record]) -> None:
    """Reads only the headers, and names every file that is no image at once."""
    problems = []
    for record in records:
        try:
            with opened(record.image):
                pass
        except InputError as error:
            problems.append(str(error))
    if len(problems) > _MOST_SHOWN:
        problems[_MOST_SHOWN:] = [f"... and {len(problems) - _MOST_SHOWN} more."]
    if problems:
        raise InputError("\n".join(problems))
