"""Segmentation masks and a trained segmenter from images that carry only tags."""

from importlib import import_module
from types import ModuleType

__version__ = "0.1.0"


def __getattr__(name: str) -> ModuleType:
    # Importing torch takes seconds, which `ipm-wsss --help` should not pay.
    if name == "ops":
        return import_module("ipm_wsss.ops")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
