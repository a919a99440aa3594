"""Photographs, as a viewer would display them."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ..errors import InputError, some
from ..structures import Size
from .bands import has_further_bands, open_bands
from .files import visible_files
from .levels import to_eight_bits

Pixels = NDArray[np.uint8]

MOST_PIXELS = 150_000_000

# Pillow only recognises these, or hands them to another program.
_NO_PHOTOS = ("BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "WMF")
_HEIC, _TIFF = (".heic", ".heif", ".hif"), (".tif", ".tiff")
_ANIMATED = (".apng", ".avif", ".avifs", ".dcx", ".flc", ".fli", ".gif", ".webp", *_HEIC)
_ENDINGS = dict(JPEG=b"\xff\xd9", PNG=b"IEND\xaeB`\x82")
_QUARTER_TURNS = (5, 6, 7, 8)

IMAGE_SUFFIXES = frozenset(
    suffix
    for suffix, kind in Image.registered_extensions().items()
    if kind in Image.OPEN and kind not in _NO_PHOTOS
) | {".avif", ".mpo", *_HEIC}


def has_image_suffix(name: str) -> bool:
    return name[name.rfind(".") :].lower() in IMAGE_SUFFIXES


def list_images(
    folder: Path, skip: Sequence[Path] = (), tag_suffixes: tuple[str, ...] = ()
) -> tuple[list[str], list[str]]:
    """The images' paths within `folder`, and a note that names all other files, if there are any.

    The files and folders in `skip`, and files with `tag_suffixes`, have a use and are in neither.
    """
    root = folder.resolve()
    places = (
        place for path in skip for place in (path.resolve(), path.parent.resolve() / path.name)
    )
    skipped = {place.relative_to(root).as_posix() for place in places if root in place.parents}
    folders = tuple(f"{name}/" for name in skipped if (root / name).is_dir())
    files = [f for f in visible_files(folder) if f not in skipped and not f.startswith(folders)]
    others = [f for f in files if not has_image_suffix(f) and not f.lower().endswith(tag_suffixes)]
    kinds = some(sorted({Path(file).suffix.lower() or "no suffix" for file in others}), 20)
    note = f"{len(others)} file(s) in {folder} are not in a format for photos ({kinds}), and are"
    return [*filter(has_image_suffix, files)], [f"{note} left out: {some(others)}."] * bool(others)


def partly_read(paths: Iterable[Path]) -> list[str]:
    """A note that names the images with more in them than `read_photo` gives, if there are any."""
    names = []
    for path in paths:
        if (suffix := path.suffix.lower()) in _TIFF or suffix in _ANIMATED:
            with suppress(Exception), path.open("rb") as file:  # `inspect_photo` reports faults
                if suffix in _TIFF:
                    names += [path.name] * has_further_bands(file)
                elif getattr(Image.open(file, formats=_formats()), "is_animated", False):
                    names.append(path.name)
    note = (
        f"{len(names)} image(s) have further pages, frames or bands: {some(names)}. Only the first "
        "page is read, and its first three bands as red, green and blue. A further band counts "
        "only if it is transparency."
    )
    return [note] * bool(names)


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """The image at `path`; failing to open or decode it is an InputError."""
    with _opened(path) as (image, _):
        yield image


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Image.Image, BinaryIO]]:
    too_large = f"{path} has more than the limit of {MOST_PIXELS // 10**6} million pixels."
    try:
        with path.open("rb") as file:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", Image.DecompressionBombWarning)
                image = open_bands(file) or Image.open(file, formats=_formats())
            if image.width * image.height > MOST_PIXELS:
                raise InputError(too_large)
            yield image, file
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except UnidentifiedImageError as error:
        reason = "it is damaged, or in a format that Pillow does not know"
        if path.suffix.lower() in _HEIC and "HEIF" not in _formats():
            reason = 'HEIC needs one more package: pip install "ipm-wsss[heic]"'
        raise InputError(f"Cannot read the image {path}: {reason}") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, IndexError) as error:
        reason = getattr(error, "strerror", None) or str(error).strip()
        raise InputError(f"Cannot read the image {path}: {reason}") from error


@cache
def _formats() -> list[str]:
    """All are tried, whatever the suffix says, and the commonest first."""
    if find_spec("pillow_heif"):
        from pillow_heif import register_heif_opener

        register_heif_opener()
    return [kind for kind in dict.fromkeys([*_ENDINGS, *Image.ID]) if kind not in _NO_PHOTOS]


def inspect_photo(path: Path) -> Size:
    """The displayed size. A file that ends as its format should is taken as whole, undecoded."""
    with _opened(path) as (image, file):
        if image.format in _ENDINGS:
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
        image = Image.fromarray(to_eight_bits(np.asarray(image)))
    if image.mode == "RGBA" and _is_a_picture(image.getchannel("A")):
        return image.convert("RGB")
    if "A" in image.getbands()[-1:] or "transparency" in image.info:
        # What lies under a transparent pixel is never displayed.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _is_a_picture(band: Image.Image) -> bool:
    """Near-infrared or depth has many levels, and is hardly anywhere clear or opaque."""
    between = np.array(band.histogram()[1:-1])
    return bool(np.count_nonzero(between) > 16 and between.sum() > 0.9 * band.width * band.height)
