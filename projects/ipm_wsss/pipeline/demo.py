"""The whole job, with default settings, on generated shapes."""

from pathlib import Path
from typing import Any

from ..datasets.shapes import write_shapes
from ..errors import InputError
from ..store.run_folder import open_run
from .plan import Choices
from .run import run


def demo(out: Path, options: dict[str, Any]) -> dict[str, Any]:
    with open_run(out) as stored:
        if not stored.is_empty() and not (out / "data").is_dir():
            raise InputError(f"{out} holds a run on other data. Choose a new folder.")
        write_shapes(out / "data", train=96, val=24, side=224)
    return run(out / "data", out, Choices(options=options))
