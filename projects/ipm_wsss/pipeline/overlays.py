"""Keeps a folder of masks drawn on their photos up to date."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..errors import some
from ..report.pictures import overlay_path, write_overlay
from ..store.masks import mask_path
from ..store.run import MASKS, Run
from ..store.seal import is_unedited
from ..structures import Record
from ..threads import in_threads
from .messages import say

OVERLAYS = "overlays"


def draw_overlays(
    folder: Path, masks: Path, records: Sequence[Record], classes: Sequence[str]
) -> None:
    """Those that are missing or show another mask. One that somebody edited stays."""

    def draw(record: Record) -> str | None:
        """The overlay's name if it was edited. It takes its mask's time, which ties it to that."""
        path, mask = overlay_path(folder, record.id), mask_path(masks, record.id)
        time = mask.stat().st_mtime_ns
        if path.exists() and path.stat().st_mtime_ns == time:
            return None
        if path.exists() and not is_unedited(path):
            return path.name
        write_overlay(path, record.image, mask, classes)
        os.utime(path, ns=(time, time))
        return None

    if edited := [*filter(None, in_threads(draw, records))]:
        say(f"note: Edited, and so not drawn again in {folder}: {some(edited)}.")


def draw_overlays_of_run(run: Run, asked: bool) -> None:
    """Unasked, only those that the run has already, so that none shows an earlier mask."""
    folder, collection = run.folder(OVERLAYS), run.collection
    records = [r for r in collection.training if asked or overlay_path(folder, r.id).exists()]
    draw_overlays(folder, run.folder(MASKS), records, collection.classes)
