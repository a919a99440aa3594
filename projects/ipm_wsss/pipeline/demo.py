"""The whole job, with default settings, on generated shapes."""

from pathlib import Path
from typing import Any

from ..datasets.shapes import write_shapes
from ..errors import InputError, require_no_loop
from ..store.files import new_path
from ..store.workshop import Workshop
from .choices import Choices
from .run import run


def demo(out: Path, options: dict[str, Any]) -> dict[str, Any]:
    require_no_loop(out)
    with Workshop(out) as shop:
        if not (out / "data").is_dir():
            if shop.current.records or shop.manifest.get("stages"):
                raise InputError(f"{out} holds a run on other data. Choose a new folder.")
            shop.begin({})
            with new_path(out / "data") as scratch:
                write_shapes(scratch, train=96, val=24, side=224)
    return run(out / "data", out, Choices(options=options))
