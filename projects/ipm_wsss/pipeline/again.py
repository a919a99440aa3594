"""Notes a run's whole command, also what holds for one command only, and gives it again."""

import ast
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..store.files import digest_of_file
from ..store.last_run import LastRun, read_last_run
from ..store.masks import mask_path
from ..store.run import read_manifest
from .choices import Choices
from .survey import Survey


def noted(found: Survey, notes: Sequence[str], **arguments: Any) -> LastRun:
    """`arguments` are those of `run` to give again, beside its folders and choices."""
    remembered, corrections = found.choices.to_remember(found.data), found.corrections
    choices = {name: value for name, value in vars(found.choices).items() if name not in remembered}
    # As Python's own text, because JSON would turn a setting's tuple into a list.
    command = dict(choices=repr(_plain(choices)), remembered=remembered, folder=os.getcwd())
    pairs = zip(found.table.training, found.collection.training, strict=True)
    return LastRun(
        command=command | dict(arguments=arguments),
        notes=list(notes),
        true_masks={name: str(path.absolute()) for name, path in found.true_masks.items()},
        corrections=corrections.digests,
        outdated={
            n: digest_of_file(mask_path(corrections.folder, n)) for n in corrections.outdated
        },
        table_tags={own.id: list(own.tags) for own, used in pairs if own.tags != used.tags},
    )


def recalled(out: Path) -> tuple[Path, Choices, dict[str, Any]]:
    """The data, choices and other arguments of the command that made the results in `out`.

    It changes to the folder where that command was given, since a setting may name a file there.
    """
    command, remedy = read_last_run(out).command, "Give its `run` command yourself"
    if not command:
        raise InputError(f"An earlier release made this run. {remedy} once; then Learn works.")
    if command["remembered"] != read_manifest(out).get("options"):
        raise InputError(f"A later `run` with other options did not finish. {remedy}.")
    try:
        choices = Choices(**ast.literal_eval(command["choices"]))
    except (SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"This run has a setting that could not be noted. {remedy}.") from error
    with suppress(OSError):
        os.chdir(command["folder"])
    return Path(command["remembered"]["data"]), choices, command["arguments"]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
