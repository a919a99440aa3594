"""Photographs in, indexed PNG masks in and out."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from ..errors import InputError
from .files import atomic

Pixels = NDArray[np.uint8]

_SOFTWARE = "ipm-wsss"
IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})

# VOC's colours: the bits of a value are dealt out to red, green and blue, highest bit first.
PALETTE = [
    [
        sum((value >> (3 * bit + channel) & 1) << (7 - bit) for bit in range(3))
        for channel in range(3)
    ]
    for value in range(256)
]


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """The image at `path`; failing to open or decode it is an InputError."""
    try:
        with Image.open(path) as image:
            yield image
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the image {path}: {reason}") from error


def read_photo(path: Path) -> Pixels:
    """RGB [H, W, 3], turned as its EXIF data says."""
    with opened(path) as stored:
        image = ImageOps.exif_transpose(stored)
        if image.mode.startswith("I;16"):  # convert() would clip these to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return np.array(image.convert("RGB"))


def read_mask(path: Path) -> Pixels:
    """Mask values [H, W] from an indexed or 8-bit grey image."""
    with opened(path) as image:
        if image.mode not in ("P", "L", "1"):
            raise InputError(
                f"{path} has mode {image.mode}. A mask must be an indexed or 8-bit grey PNG "
                "whose values are class numbers."
            )
        return np.array(image).astype(np.uint8)


def write_mask(path: Path, mask: Pixels) -> None:
    image = Image.fromarray(mask)
    image.putpalette([level for colour in PALETTE for level in colour])
    signature = PngInfo()
    signature.add_text("Software", _SOFTWARE)
    with atomic(path) as scratch:
        image.save(scratch, format="PNG", pnginfo=signature)


def is_our_mask(path: Path) -> bool:
    """Whether `write_mask` wrote this file, and so whether it is ours to replace."""
    with opened(path) as image:
        return image.info.get("Software") == _SOFTWARE


def mask_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.png"


def visible_files(folder: Path, suffixes: frozenset[str]) -> list[Path]:
    """Files at any depth, less the hidden ones that file managers and notebooks leave behind."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def id_within(folder: Path, path: Path) -> str:
    return path.relative_to(folder).with_suffix("").as_posix()
