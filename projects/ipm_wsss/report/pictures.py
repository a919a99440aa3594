"""Masks and maps drawn on their photographs."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..store.files import write_bytes
from ..store.images import Pixels, read_photo
from ..store.masks import PALETTE, read_mask
from ..store.seal import seal_of

if TYPE_CHECKING:
    from torch import Tensor

# The masks' own colours are too dark to see on a photograph; these are the same hues.
COLOURS = (255 * (np.array(PALETTE) / 224) ** 0.6).round().astype(np.uint8)

_OVERLAY_SIDE = 1600
_ADDED, _REMOVED = (255, 60, 0), (0, 110, 255)


def thumbnail(path: Path, side: int) -> Image.Image:
    image = Image.fromarray(read_photo(path, side)[0])
    ratio = min(1, side / max(image.size))  # Pillow's own `thumbnail` leaves a strip no height
    width, height = (max(1, round(length * ratio)) for length in image.size)
    return image.resize((width, height), reducing_gap=2)


def overlay(photo: Image.Image, mask: Pixels) -> Image.Image:
    values = np.array(Image.fromarray(mask).resize(photo.size, Image.Resampling.NEAREST))
    return _blend(photo, COLOURS[values], opacity_of(values))


def opacity_of(values: Pixels) -> np.ndarray:
    """Classes are tinted and outlined; the background is dimmed."""
    opacity = np.where(values == 0, 0.35, 0.5)
    for axis in (0, 1):
        opacity[np.diff(values, axis=axis, prepend=values.take([0], axis)) != 0] = 1
    return opacity


def difference_overlay(photo: Image.Image, difference: Tensor) -> Image.Image:
    signed = np.array(
        Image.fromarray(difference.numpy()).resize(photo.size, Image.Resampling.BILINEAR)
    )
    return _blend(photo.convert("L").convert("RGB"), *difference_tint(signed))


def difference_tint(signed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Colours and opacity: orange where `signed` [h, w] is positive, blue where negative."""
    return np.where(signed[..., None] > 0, _ADDED, _REMOVED), np.abs(2 * signed).clip(0, 1)


def heat_overlay(photo: Image.Image, heat: Tensor) -> Image.Image:
    """From blue at 0 to red at 1, for `heat` [h, w]."""
    from matplotlib import colormaps

    levels = Image.fromarray(heat.cpu().numpy()).resize(photo.size, Image.Resampling.BILINEAR)
    colours = colormaps["turbo"](np.array(levels), bytes=True)[..., :3]
    return _blend(photo, colours, np.full(colours.shape[:2], 0.6))


def overlay_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.overlay.jpg"


def write_overlay(path: Path, photo: Path, mask_file: Path, classes: Sequence[str]) -> None:
    """With a legend of the classes that the mask has."""
    mask = read_mask(mask_file)
    picture = overlay(thumbnail(photo, _OVERLAY_SIDE), mask)
    draw, height = ImageDraw.Draw(picture), max(12, max(picture.size) // 40)
    style: dict = dict(font=ImageFont.load_default(height), stroke_width=2, stroke_fill="black")
    present = np.flatnonzero(np.bincount(mask.ravel())[1 : len(classes)]) + 1
    for line, value in enumerate(present.tolist()):
        draw.text(
            (4, 2 + line * height * 1.2), classes[value], tuple(COLOURS[value].tolist()), **style
        )
    seal = seal_of(Image.open(BytesIO(jpeg(picture))))  # of the pixels that a reader will get
    write_bytes(path, jpeg(picture, comment=seal))


def jpeg(picture: Image.Image, quality: int = 88, comment: str = "") -> bytes:
    content = BytesIO()
    picture.save(content, format="JPEG", quality=quality, comment=comment)
    return content.getvalue()


def _blend(photo: Image.Image, colours: np.ndarray, opacity: np.ndarray) -> Image.Image:
    weight = Image.fromarray((255 * opacity).astype(np.uint8))
    return Image.composite(Image.fromarray(colours.astype(np.uint8)), photo, weight)
