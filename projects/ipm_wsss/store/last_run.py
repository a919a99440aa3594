"""What the `run` that made a folder's results was asked, and what it found."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .files import read_json, reading

LAST_RUN_FILE = "last_run.json"


@dataclass(frozen=True)
class LastRun:
    """It is replaced in one step with the results. Images are named by their ids."""

    command: dict[str, Any] = field(default_factory=dict)  # see pipeline/again.py
    notes: list[str] = field(default_factory=list)
    true_masks: dict[str, str] = field(default_factory=dict)  # paths
    corrections: dict[str, str] = field(default_factory=dict)  # digests of those that it used
    outdated: dict[str, str] = field(default_factory=dict)  # and of those made for other photos
    table_tags: dict[str, list[int]] = field(default_factory=dict)  # where they were mended

    def text(self) -> str:
        return json.dumps(vars(self))


def read_last_run(run: Path) -> LastRun:
    """Empty for a run of an earlier release."""
    path = run / LAST_RUN_FILE
    if not path.exists():
        return LastRun()
    with reading(path):
        return LastRun(**read_json(path))
