"""Segmentation masks and a trained segmenter from images that carry only tags."""

from importlib import import_module
from typing import Any

from .errors import InputError as InputError

__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `ipm-wsss --help` should not pay.
    if name == "ops":
        return import_module("ipm_wsss.ops")
    if name in ("run", "Segmenter"):
        return getattr(import_module("ipm_wsss.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
