"""A run's results as its page needs them, read from the run's folder alone."""

import csv
import io
import os
import zipfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..store.files import as_bytes, digest, read_json, reading
from ..store.last_run import read_last_run
from ..store.run import MASKS, METRICS_FILE, Run
from ..structures import Record

TRUTH_LAYER, DIFFERENCE_LAYER = "true mask", "IPM's difference"
_CAM_ARRAYS = {"class_ids.npy", "scores.npy", "background.npy", "image_size.npy"}


class Suspicion(NamedTuple):
    confidence: float | None = None
    reasons: tuple[str, ...] = ()


class Layer(NamedTuple):
    """Something to draw over a photo."""

    kind: str  # masks, cams, difference or truth
    stage: str = ""


class Results:
    """`suspects` is the text of `suspects.csv`. Images that it lacks come last."""

    def __init__(self, run: Run, suspects: str) -> None:
        self.run, self.collection, self.last = run, run.collection, read_last_run(run.path)
        with reading(run.path / METRICS_FILE):
            self.metrics: dict[str, Any] = read_json(run.path / METRICS_FILE)
            self.stages: dict[str, dict[str, Any]] = self.metrics["stages"]
        self.suspicions = _suspicions(suspects, self.collection.training)
        places = {name: place for place, name in enumerate(self.suspicions)}
        self.ranked = sorted(self.collection.training, key=lambda r: places.get(r.id, len(places)))

    @cached_property
    def correct_first(self) -> list[Record]:
        records = {file_name(record): record for record in self.ranked}
        return [records[n] for n in self.metrics.get("correct_first", ()) if n in records]

    def suspicion(self, record: Record) -> Suspicion:
        return self.suspicions.get(record.id, Suspicion())

    def true_mask(self, record: Record) -> Path | None:
        path = self.last.true_masks.get(record.id)
        return Path(path) if path else None

    @cached_property
    def layers(self) -> dict[str, Layer]:
        """By the name that the page shows, in the order of the stages."""
        layers, example = {}, max(self.ranked, key=lambda record: bool(record.tags)).id
        for stage in self.stages:
            arrays = _arrays_in(self.run.folder(stage) / f"{example}.npz")
            if arrays >= _CAM_ARRAYS and self._has_all(stage, ".npz"):
                if "difference.npy" in arrays:
                    layers[DIFFERENCE_LAYER] = Layer("difference", stage)
                layers[stage] = Layer("cams", stage)
            elif stage == MASKS or self._has_all(stage, ".png"):
                layers[stage] = Layer("masks", stage)
        if any(map(self.true_mask, self.ranked)):
            layers[TRUTH_LAYER] = Layer("truth")
        return layers

    def layers_of(self, record: Record) -> list[str]:
        return [name for name in self.layers if name != TRUTH_LAYER or self.true_mask(record)]

    def _has_all(self, stage: str, suffix: str) -> bool:
        """A cache, or a stage on held-out images, has files for some images only."""
        folder = self.run.folder(stage)
        return all(os.path.isfile(f"{folder}/{record.id}{suffix}") for record in self.ranked)


def key_of(image_id: str) -> str:
    """An image's name in addresses. It outlasts a run's growth, and can never be a path."""
    return digest(as_bytes(image_id))[:14]


def file_name(record: Record) -> str:
    return record.id + record.image.suffix


def _suspicions(text: str, records: list[Record]) -> dict[str, Suspicion]:
    ids = {as_bytes(file_name(record)): record.id for record in records}
    found = {}
    for row in csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline=""), restval=""):
        with suppress(KeyError, ValueError):  # its user may have edited the file
            name = as_bytes(row["image"])
            reasons = tuple(filter(None, row["reasons"].split("; ")))
            image_id = ids.get(name) or ids[name.removeprefix(b"'")]
            found[image_id] = Suspicion(min(1, max(0, float(row["confidence"]))), reasons)
    return found


def _arrays_in(path: Path) -> set[str]:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return set(archive.namelist())
    return set()
