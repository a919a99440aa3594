"""One review of one run: its latest results, its edits, and its learning."""

from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ..errors import InputError
from ..report.overview import overview
from ..report.results import Results, key_of
from ..store.last_run import LAST_RUN_FILE
from ..store.listing import LISTING_FILE
from ..store.marks import marked_images, stamp_of
from ..store.mended_tags import read_mends
from ..store.run import MASKS, METRICS_FILE, SUSPECTS_FILE, Run
from ..structures import Record
from .editor import Editor
from .learning import Learning
from .tags import table_tags, tags_now

_SUMMARIES = (LISTING_FILE, METRICS_FILE, SUSPECTS_FILE, LAST_RUN_FILE)


class Sheet(NamedTuple):
    """The results as they were at one moment."""

    version: str
    results: Results
    overview: dict[str, Any]
    records: dict[str, Record]  # by key


class Desk:
    def __init__(self, path: Path) -> None:
        self._path, self._reading = path, Lock()
        self.sheet = self._read()
        self.editor, self.learning = Editor(path), Learning(path)
        read_mends(path)  # name a damaged file now, not in the page

    def status(self) -> dict[str, Any]:
        """Also takes up new results, whether Learn or another `run` made them."""
        learning = self.learning.status()
        with self._reading, suppress(InputError):  # they are being replaced: try again next time
            if learning["state"] != "running" and self._version() != self.sheet.version:
                self.sheet = self._read()
        self.editor.sweep()
        return dict(results=self.sheet.version, revision=self.editor.revision, learning=learning)

    def edits(self) -> dict[str, Any]:
        """By key: each correction's version and each mended image's tags. And the unlearnt."""
        revision, (_, results, _, records) = self.editor.revision, self.sheet
        last, blank = results.last, self.editor.blank
        marked = {n: d for n, d in marked_images(results.run, last).items() if n not in blank}
        unlearnt = {
            n for n in {*marked, *last.corrections} if marked.get(n) != last.corrections.get(n)
        }
        mends, tags, mended = read_mends(self._path), {}, []
        for key in {*map(key_of, [*mends, *last.table_tags])} & records.keys():
            record = records[key]
            tags[key] = tags_now(results, record, mends)
            mended += [key] * (tags[key] != table_tags(results, record))
            unlearnt |= {record.id} if tags[key] != record.tags else set()
        return dict(
            revision=revision,
            corrections={key_of(name): digest[:12] for name, digest in marked.items()},
            tags=tags,
            mended=mended,
            unlearnt=len({*map(key_of, unlearnt)} & records.keys()),
        )

    def close(self) -> None:
        self.learning.stop()
        self.editor.sweep()

    def _version(self) -> str:
        return key_of(str([stamp_of(self._path / name) for name in _SUMMARIES]))

    def _read(self) -> Sheet:
        run = Run(self._path)
        version, suspects = self._version(), run.path / SUSPECTS_FILE
        results = Results(run, suspects.read_text("utf-8", "replace") if suspects.is_file() else "")
        if MASKS not in results.stages:
            raise InputError(f"{run.path} has no masks yet. Finish the run first.")
        records = {key_of(record.id): record for record in results.ranked}
        return Sheet(version, results, overview(results), records)
