"""A run's segmenter in Python: masks, probabilities and regions of photos."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, overload

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmseg.structures import SegDataSample
from numpy.typing import NDArray
from PIL import Image

from .engine.trained import load_trained
from .errors import InputError
from .geometry.confidence import confidence_in
from .geometry.drawing import Polygon
from .geometry.outlines import outlines_of
from .geometry.regions import regions_of
from .pipeline.findings import mask_of, probabilities_of
from .report.pictures import overlay
from .store.images import Pixels, as_displayed, read_photo
from .store.run import Run

Photo = str | os.PathLike | Image.Image | Pixels
Photos = list[Photo] | tuple[Photo, ...]
Result = TypeVar("Result")


@dataclass(frozen=True)
class FoundRegion:
    """A connected region of one class. Lengths and areas are in pixels."""

    name: str
    value: int
    area: int
    box: tuple[int, int, int, int]  # left, top, width, height
    confidence: float
    outline: Polygon


class Segmenter:
    """A photo is a path, a PIL image, or a uint8 RGB array [H, W, 3].

    Each method takes one photo and gives one result, or takes a list and gives a list.
    """

    def __init__(
        self, run: str | Path, device: str | torch.device | None = None, tile: int | None = None
    ) -> None:
        if not isinstance(run, str | os.PathLike):
            raise InputError(f"`run` must be the path of a run's folder, not {_kind(run)}.")
        _check_pixels("tile", tile)
        place = None if device is None else _usable(device)
        self.model = load_trained(Run(Path(run)))
        self.model.test_cfg.update(logits=False, **(dict(tile=int(tile)) if tile else {}))
        if place:
            self.model.to(place)
        self.classes: list[str] = list(self.model.dataset_meta["classes"])
        self._pipeline = Compose(self.model.cfg.test_pipeline)

    @overload
    def predict(self, photo: Photo) -> Pixels: ...
    @overload
    def predict(self, photo: Photos) -> list[Pixels]: ...
    def predict(self, photo: Photo | Photos) -> Pixels | list[Pixels]:
        """uint8 [H, W], in which value n is `classes[n]`."""
        return _for_each(photo, lambda one: mask_of(self._sample(one)))

    @overload
    def probabilities(self, photo: Photo, max_side: int | None = ...) -> NDArray[np.float32]: ...
    @overload
    def probabilities(
        self, photo: Photos, max_side: int | None = ...
    ) -> list[NDArray[np.float32]]: ...
    def probabilities(self, photo: Photo | Photos, max_side: int | None = 2048) -> Any:
        """float32 [classes, H, W], shrunk to `max_side` if the photo is larger."""
        _check_pixels("max_side", max_side)
        return _for_each(photo, lambda one: self._probabilities(self._sample(one), max_side))

    @overload
    def regions(self, photo: Photo) -> list[FoundRegion]: ...
    @overload
    def regions(self, photo: Photos) -> list[list[FoundRegion]]: ...
    def regions(self, photo: Photo | Photos) -> Any:
        """The largest first."""
        return _for_each(photo, lambda one: self._regions(self._sample(one)))

    @overload
    def overlay(self, photo: Photo) -> Image.Image: ...
    @overload
    def overlay(self, photo: Photos) -> list[Image.Image]: ...
    def overlay(self, photo: Photo | Photos) -> Any:
        """The photo with its mask drawn on it."""
        return _for_each(photo, lambda one: overlay(Image.fromarray(_rgb(one)), self.predict(one)))

    @torch.no_grad()
    def _sample(self, photo: Photo) -> SegDataSample:
        if isinstance(photo, str | os.PathLike):
            given: dict = dict(img_path=Path(photo))
        else:
            given = dict(img=_rgb(photo)[..., ::-1].copy())
        return self.model.test_step({k: [value] for k, value in self._pipeline(given).items()})[0]

    def _probabilities(self, sample: SegDataSample, max_side: int | None) -> NDArray[np.float32]:
        ratio = min(1, max_side / max(sample.ori_shape)) if max_side else 1
        height, width = (max(1, round(side * ratio)) for side in sample.ori_shape)
        maps = np.zeros((len(self.classes), height, width), np.float32)
        for value, coarse in probabilities_of(sample).items():
            maps[value] = cv2.resize(coarse, (width, height))
        return maps

    def _regions(self, sample: SegDataSample) -> list[FoundRegion]:
        size, probabilities, found = sample.ori_shape, probabilities_of(sample), []
        for region in regions_of(mask_of(sample)):
            (outline,) = outlines_of(region, max(size))
            numbers = (region.area, region.box, confidence_in(region, probabilities, size))
            name = self.classes[region.value]
            found.append(FoundRegion(name, region.value, *numbers, outline.polygon))
        return sorted(found, key=lambda region: -region.area)


def _for_each(photos: Photo | Photos, work: Callable[[Photo], Result]) -> Result | list[Result]:
    if not isinstance(photos, list | tuple):
        return work(_checked(photos))
    return [work(photo) for photo in [*map(_checked, photos)]]


def _checked(photo: object) -> Photo:
    if not isinstance(photo, str | os.PathLike | Image.Image | np.ndarray):
        hint = " Open it with PIL.Image.open(io.BytesIO(...))." * isinstance(photo, bytes)
        raise InputError(
            f"A photo must be a path, a PIL image or a uint8 array, not {_kind(photo)}.{hint}"
        )
    if isinstance(photo, np.ndarray) and (photo.dtype != np.uint8 or photo.shape[2:] != (3,)):
        raise InputError(f"A photo must be uint8 [H, W, 3], not {photo.dtype} {list(photo.shape)}.")
    if isinstance(photo, Image.Image | np.ndarray) and not np.all(photo.size):
        raise InputError("A photo must have pixels, and this one has none.")
    return photo


def _rgb(photo: Photo) -> Pixels:
    if isinstance(photo, str | os.PathLike):
        return read_photo(Path(photo))[0]
    if not isinstance(photo, Image.Image):
        return photo
    try:
        return as_displayed(photo)
    except (OSError, ValueError) as error:  # Pillow decodes a file only now
        raise InputError(f"Cannot read the image: {error}") from error


def _usable(device: str | torch.device) -> torch.device:
    try:
        place = torch.device(device)
        torch.zeros(1, device=place).cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"Cannot use the device {device!r}: {reason}") from error
    return place


def _check_pixels(name: str, count: object) -> None:
    if count is not None and not (isinstance(count, int | np.integer) and count > 0):
        raise InputError(f"`{name}` must be a number of pixels above 0, or None, not {count!r}.")


def _kind(given: object) -> str:
    return type(given).__name__
