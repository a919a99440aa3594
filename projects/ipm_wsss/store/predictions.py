"""What `predict` knows of the masks in its folder: a log to go on from, and `predictions.csv`."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..structures import Collection, Record
from .files import as_bytes, digest, digest_of_file, reading, write_bytes, write_text
from .masks import mask_path
from .tables import csv_text

PREDICTIONS_FILE = "predictions.csv"
_LOG_FILE = ".predictions.jsonl"


class Finding(NamedTuple):
    """One class in one image."""

    value: int
    area: int
    share: float
    regions: int
    confidence: float


@dataclass(frozen=True)
class Prediction:
    id: str
    image: str
    segmenter: str  # this and the next two are digests
    photo: str
    mask: str
    findings: list[Finding]

    @property
    def confidence(self) -> float:
        """By area: the lowest would be that of some stray pixels, and say little of the mask."""
        areas = [finding.area for finding in self.findings]
        return float(np.average([finding.confidence for finding in self.findings], weights=areas))


def holds_predictions(folder: Path) -> bool:
    return (folder / _LOG_FILE).is_file()


class PredictionLog:
    """A heading, then a line for each mask as it is written, and one for each table."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / _LOG_FILE
        self.run, self.has_background, self.is_finished = Path(), True, False
        self.classes: tuple[str, ...] = ()
        self._entries: dict[str, Prediction] = {}
        self._tables: list[str] = []
        if holds_predictions(folder):
            with reading(self._file, "Delete it, and give `predict` again."):
                self._read()

    @property
    def predictions(self) -> list[Prediction]:
        """Those whose masks are still there."""
        present = (e for e in self._entries.values() if mask_path(self.folder, e.id).is_file())
        return sorted(present, key=lambda entry: entry.id)

    @property
    def collection(self) -> Collection:
        """An image's tags are the classes found in it."""
        records = [
            Record(each.id, Path(each.image), tuple(f.value for f in each.findings if f.value))
            for each in self.predictions
        ]
        return Collection(
            self.folder, self.classes, records, [], has_background=self.has_background
        )

    def protect_table(self) -> None:
        table = self.folder / PREDICTIONS_FILE
        if table.exists() and not (table.is_file() and digest_of_file(table) in self._tables):
            raise InputError(
                f"{table} was edited or made elsewhere, and would be overwritten. "
                "Move it away, or choose another --out."
            )

    def begin(self, run: Path, classes: Sequence[str], has_background: bool) -> None:
        """Earlier masks stay listed, unless their values meant other classes."""
        if tuple(classes[: len(self.classes)]) != self.classes:
            self._entries = {}
        self.run, self.classes, self.has_background = run.absolute(), (*classes,), has_background
        heading = dict(run=str(self.run), classes=classes, has_background=has_background)
        tables = [dict(table=table) for table in dict.fromkeys(self._tables)]
        lines = [heading, *tables, *map(asdict, self.predictions), dict(begun=True)]
        write_text(self._file, "".join(f"{json.dumps(line)}\n" for line in lines))

    def keeps(self, record: Record, segmenter: str, photo: str) -> bool:
        """Whether its mask is there, made by that segmenter of that photo, which may have moved."""
        entry, mask = self._entries.get(record.id), mask_path(self.folder, record.id)
        if not (entry and mask.is_file()):
            return False
        if (entry.segmenter, entry.photo, entry.mask) != (segmenter, photo, digest_of_file(mask)):
            return False
        self._entries[record.id] = replace(entry, image=str(record.image.absolute()))
        return True

    def add(self, prediction: Prediction) -> None:
        self._entries[prediction.id] = prediction
        self._append(asdict(prediction))

    def write_table(self) -> None:
        rows: list[Sequence[object]] = [("image", "class", *Finding._fields[1:])]
        for each in self.predictions:
            name = each.id + Path(each.image).suffix
            for value, area, share, regions, confidence in each.findings:
                numbers = (area, round(share, 6), regions, round(confidence, 3))
                rows.append((name, self.classes[value], *numbers))
        content = as_bytes(csv_text(rows))
        self.protect_table()
        self._append(dict(table=digest(content)))  # first, so that no kill makes it a stranger
        write_bytes(self.folder / PREDICTIONS_FILE, content)

    def _append(self, line: dict) -> None:
        with self._file.open("a") as file:
            file.write(f"{json.dumps(line)}\n")

    def _read(self) -> None:
        *whole, _ = self._file.read_text().split("\n")  # a kill may have cut the last line short
        heading, *lines = map(json.loads, whole)
        self.run, self.classes = Path(heading["run"]), tuple(heading["classes"])
        self.has_background = heading["has_background"]
        for line in lines:
            self.is_finished = "table" in line
            if self.is_finished:
                self._tables.append(line["table"])
            elif "id" in line:
                findings = [Finding(*each) for each in line["findings"]]
                self._entries[line["id"]] = Prediction(**line | dict(findings=findings))
