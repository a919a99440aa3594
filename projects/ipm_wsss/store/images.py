"""Photographs, as a viewer would display them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from ..errors import InputError
from ..structures import Size

Pixels = NDArray[np.uint8]

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
MOST_PIXELS = 150_000_000

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF")  # whatever the suffix says
_ENDINGS = dict(JPEG=b"\xff\xd9", PNG=b"IEND\xaeB`\x82")
_QUARTER_TURNS = (5, 6, 7, 8)


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """The image at `path`; failing to open or decode it is an InputError."""
    too_large = f"{path} has more than the limit of {MOST_PIXELS // 10**6} million pixels."
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(path, formats=_FORMATS)
        with image:
            if image.width * image.height > MOST_PIXELS:
                raise InputError(too_large)
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except (OSError, SyntaxError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the image {path}: {reason}") from error


def inspect_photo(path: Path) -> Size:
    """The displayed size. A file that ends as its format should is taken as whole, undecoded."""
    with opened(path) as image, path.open("rb") as file:
        file.seek(-8, 2)
        if not (image.format in _ENDINGS and file.read().endswith(_ENDINGS[image.format])):
            image.load()
        return _displayed_size(image)


def read_photo(path: Path, least_side: int | None = None) -> tuple[Pixels, Size]:
    """RGB [h, w, 3], turned as its EXIF data says, and its full size [H, W].

    Given `least_side`, a large JPEG is decoded smaller, with a long side of at least that.
    """
    with opened(path) as stored:
        if stored.format in ("JPEG", "MPO"):
            size = _displayed_size(stored)
            if least_side:
                ratio = least_side / max(size)
                width, height = (max(1, round(side * ratio)) for side in stored.size)
                stored.draft(None, (width, height))
        else:
            stored.load()
            size = _displayed_size(stored)
        return as_displayed(stored), size


def as_displayed(image: Image.Image) -> Pixels:
    return np.array(_as_rgb(ImageOps.exif_transpose(image)))


def _displayed_size(image: Image.Image) -> Size:
    # Pillow turns a TIFF itself as it loads it, and then drops the tag. A PNG's own getexif
    # would decode the whole file.
    turned = Image.Image.getexif(image).get(ExifTags.Base.Orientation) in _QUARTER_TURNS
    return image.size if turned else image.size[::-1]


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode[0] in "IF":  # convert() would clip these to white
        levels = np.nan_to_num(np.asarray(image, np.float32))
        ranges = (65535,) if image.mode.startswith("I;16") else (1, 255, 65535)
        white = next((top for top in ranges if levels.max() <= top), levels.max())
        image = Image.fromarray((levels * (255 / white)).round().clip(0, 255).astype(np.uint8))
    if "A" in image.getbands()[-1:] or "transparency" in image.info:
        # What lies under a transparent pixel is never displayed.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
