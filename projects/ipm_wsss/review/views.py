"""Any part of an image at the size of a screen, so that the page never holds a huge one."""

from functools import lru_cache
from pathlib import Path
from threading import Lock, Semaphore
from typing import Any

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field

from ..errors import InputError
from ..report.layers import (
    Box,
    Extent,
    extent_of,
    fitted,
    layer_png,
    read_layer,
    sampled,
    values_in,
)
from ..report.pictures import jpeg, thumbnail
from ..report.results import Results
from ..store.images import inspect_photo, read_photo
from ..store.marks import Marks, read_marks, stamp_of
from ..store.run import MASKS
from ..structures import IGNORE, Record

_QUALITY = 92
_decoding = Semaphore(2)  # a photo can take a gigabyte to decode
_zooming = Lock()


class View(BaseModel):
    side: int = Field(ge=1, le=4096)  # the picture's longer one
    box: Box | None = None  # None: a thumbnail of the whole image

    def extent_within(self, extent: Extent) -> Extent:
        left, top, right, bottom = self.box or (0, 0, *extent)
        if not (0 <= left < right <= extent[0] and 0 <= top < bottom <= extent[1]):
            raise InputError("This part lies outside the image.")
        return right - left, bottom - top


def photo(record: Record, view: View) -> bytes:
    if view.box is None:
        with _decoding:
            return jpeg(thumbnail(record.image, view.side), _QUALITY)
    with _zooming:
        whole = _photo(record.image, stamp_of(record.image))
    part = view.extent_within(whole.size)
    size = fitted(part, min(view.side, max(part)))
    return jpeg(whole.resize(size, box=view.box, reducing_gap=2), _QUALITY)


def layer(results: Results, record: Record, name: str, view: View) -> bytes:
    """The mask is shown with the marks on it. Those are striped, unless they cover all of it."""
    extent = extent_of(results, record)
    size = fitted(view.extent_within(extent), view.side)
    with _decoding:
        whole = (
            _grid(results, record, name)
            if view.box
            else read_layer(results, record, name, view.side)
        )
        marks = _marks(results, record, name, extent)
    grid = sampled(whole, extent, size, view.box)
    if marks is None:
        return layer_png(grid)
    seen = marks._replace(values=sampled(marks.values, extent, size, view.box))
    return layer_png(seen.over(grid), None if _covers_all(marks, whole) else seen.values != IGNORE)


def about(results: Results, record: Record, name: str) -> dict[str, Any]:
    version, extent = mask_version(results, record), extent_of(results, record)
    inspect_photo(record.image)  # a picture that fails to load cannot say why
    grid, marks = _grid(results, record, name), _marks(results, record, name, extent)
    marked = None
    if marks and not marks.blank:
        marked, grid = "all" if _covers_all(marks, grid) else "some", marks.over(grid)
    return dict(
        size=extent, fullSize=extent, values=values_in(grid), marked=marked, version=version
    )


def mask_version(results: Results, record: Record) -> str:
    return str(stamp_of(results.run.mask_file(record.id)))


def _marks(results: Results, record: Record, name: str, extent: Extent) -> Marks | None:
    return read_marks(results.run, results.last, record.id, extent) if name == MASKS else None


def _covers_all(marks: Marks, mask: np.ndarray) -> bool:
    """Also if only the pixels are left that the mask is unsure of, as after accepting it."""
    step = 1 + max(mask.shape) // 2048
    return marks.whole or bool(
        (marks.values[::step, ::step] != IGNORE)[mask[::step, ::step] != IGNORE].all()
    )


def _grid(results: Results, record: Record, name: str) -> np.ndarray:
    return _stamped_grid(results, record, name, mask_version(results, record))


@lru_cache(maxsize=3)
def _stamped_grid(results: Results, record: Record, name: str, version: str) -> np.ndarray:
    return read_layer(results, record, name)


@lru_cache(maxsize=1)
def _photo(path: Path, stamp: tuple[int, ...]) -> Image.Image:
    return Image.fromarray(read_photo(path)[0])
