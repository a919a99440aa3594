"""Applies each edit to the files as they are now, and has saved it by the time it answers."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from ..errors import InputError
from ..report.layers import Extent, extent_of
from ..report.results import Results
from ..store.images import inspect_photo
from ..store.marks import Marks, marks_file, read_marks, stamp_of, write_marks
from ..store.run import locked
from ..store.seal import is_unedited
from ..store.workshop import put_aside
from ..structures import IGNORE, Record
from . import outline
from .brush import dotted, painted
from .edits import Accept, Clear, Click, Edit, Stroke, Tag, Undo
from .history import Change, History
from .tags import set_tag
from .views import mask_version


class Done(NamedTuple):
    step: int | None  # to undo it by; None if nothing changed
    notice: str


class Editor:
    def __init__(self, run: Path) -> None:
        self._run, self._history = run, History()
        self._lock = FileLock(run / ".review.lock")  # against other threads and other reviews
        self.blank: dict[str, tuple[int, ...]] = {}  # the stamps of corrections without a mark

    @property
    def revision(self) -> int:
        return self._history.count

    def apply(self, results: Results, record: Record, edit: Edit) -> Done:
        _check_value(results, edit)
        region, notice = _object(results, record, edit)  # slow, so before the lock
        with self._lock:
            step = self._history.find(edit.step, record.id) if isinstance(edit, Undo) else edit
            undoing: Change | Tag | None
            if isinstance(step, Tag):
                changed = set_tag(results, record, step.value, step.present)
                undoing = (
                    step.model_copy(update=dict(present=not step.present)) if changed else None
                )
            else:
                old = _marks_to_edit(results, record)
                new = _edited(results, record, old, step, region)
                if undoing := Change.between(old, new):
                    self._save(results, record, new, keep_earlier=isinstance(edit, Clear))
            number = self._history.add(record.id, undoing) if undoing else None
        self.sweep()
        return Done(number, notice)

    def sweep(self) -> None:
        """Delete the corrections that have no mark left, unless a `run` is about to read them."""
        if not self.blank:
            return
        with self._lock, suppress(InputError), locked(self._run):
            for name, stamp in self.blank.items():
                if stamp_of(path := marks_file(self._run, name)) == stamp:
                    path.unlink()
            self.blank = {}

    def _save(self, results: Results, record: Record, marks: Marks, keep_earlier: bool) -> None:
        path = marks_file(self._run, record.id)
        if keep_earlier:
            put_aside(self._run, path, copy=True)
        write_marks(results.run, results.last, record.id, marks)
        others = {name: stamp for name, stamp in self.blank.items() if name != record.id}
        self.blank = others | ({record.id: stamp_of(path)} if marks.blank else {})


def _check_value(results: Results, edit: Edit) -> None:
    collection = results.collection
    if isinstance(edit, Stroke | Click | Tag) and edit.value != IGNORE:
        lowest = 0 if collection.has_background else 1
        if not lowest <= edit.value < len(collection.classes):
            raise InputError(f"The run has no class with the value {edit.value}.")


def _object(results: Results, record: Record, edit: Edit) -> tuple[np.ndarray | None, str]:
    """What a click selects, if SAM can tell. Else why it cannot."""
    if not isinstance(edit, Click):
        return None, ""
    extent = extent_of(results, record)
    if not all(0 <= place < length for place, length in zip(edit.point, extent, strict=True)):
        raise InputError("The click is outside the image.")
    try:
        region = outline.object_at(record.image, extent, edit.point) if outline.has_sam() else None
    except (InputError, ImportError, OSError) as error:
        return None, f"Marked a dot, because SAM did not work: {error}"
    return region, ""


def _marks_to_edit(results: Results, record: Record) -> Marks:
    mask_file, extent = results.run.mask_file(record.id), extent_of(results, record)
    _require_editable(record.image, mask_file, extent, stamp_of(record.image) + stamp_of(mask_file))
    marks = read_marks(results.run, results.last, record.id, extent)
    return marks or Marks(np.full(extent[::-1], IGNORE, np.uint8))


@lru_cache(maxsize=64)
def _require_editable(photo: Path, mask: Path, extent: Extent, stamps: tuple[int, ...]) -> None:
    """In either case the next run would not use the marks."""
    if inspect_photo(photo) != extent[::-1]:
        raise InputError("This photo has changed since its mask was made. Press Learn first.")
    if not is_unedited(mask):
        raise InputError(
            "This mask was edited in another program. Press Learn first, to keep that."
        )


def _edited(
    results: Results, record: Record, old: Marks, edit: Edit | Change, region: np.ndarray | None
) -> Marks:
    if isinstance(edit, Change):
        return edit.undone(old)
    if isinstance(edit, Stroke):
        values = painted(old.values, edit.points, edit.radius, edit.value)
        return Marks(values, old.whole and edit.value != IGNORE)
    if isinstance(edit, Click):
        values = dotted(old.values, edit.point, edit.value)
        if region is not None and region.any():
            values = np.where(region, np.uint8(edit.value), old.values)
        return Marks(values, old.whole)
    if isinstance(edit, Accept):
        if edit.version != mask_version(results, record):
            raise InputError("This mask has just been made anew. Look at it again.")
        return Marks(old.over(results.run.mask(record.id)), old.whole)
    return Marks(np.full_like(old.values, IGNORE))
