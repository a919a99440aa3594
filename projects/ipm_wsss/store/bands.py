"""The images of which Pillow would lose bits or mistake bands: deep or many-banded ones."""

import logging
import struct
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from .levels import to_eight_bits

MOST_GIGABYTES = 2

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_CODESTREAM = b"\xff\x4f\xff\x51"  # JPEG 2000's first two markers
_JPEG_2000_STARTS = (b"\0\0\0\x0cjP  ", _CODESTREAM)
_DEEP_COLOUR = (b"\x10\x02", b"\x10\x04", b"\x10\x06")  # a PNG's bit depth and colour type
_WHITE_IS_ZERO, _GREY, _RGB = 0, 1, 2  # TIFF's photometric interpretations
_PREMULTIPLIED, _ALPHA = 1, 2  # and its kinds of extra sample
_MOST_BANDS_AS_COLUMNS = 16
_NEEDS_CODECS = "it needs one more package: pip install imagecodecs"

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # a fault gets one message, ours


def open_bands(file: BinaryIO) -> Image.Image | None:
    """The image, decoded: one deep band as floats, more in 8 bits. None if Pillow reads it well."""
    start = file.read(26)
    file.seek(0)
    decode: Callable[[BinaryIO], Image.Image | None]
    if start.startswith(b"\x89PNG") and start[24:] in _DEEP_COLOUR:
        decode = _decode_png
    elif start.startswith(_TIFF_STARTS):
        decode = _decode_tiff
    elif start.startswith(_JPEG_2000_STARTS):
        decode = _decode_jpeg_2000
    else:
        return None
    try:
        return decode(file)
    except (OSError, Image.DecompressionBombError):
        raise
    except Exception as error:  # each codec has errors of its own
        raise ValueError(str(error) or "it is damaged") from error


def has_further_bands(file: BinaryIO) -> bool:
    """Whether a TIFF holds pages or bands beyond one grey or colour picture."""
    from tifffile import TiffFile

    with TiffFile(file) as tiff:
        page: Any = tiff.pages[0]
        bands = page.photometric in (_GREY, _RGB) and page.samplesperpixel not in (1, 3)
        return bands or any(not each.aspage().is_reduced for each in tiff.pages[1:3])


def _decode_png(file: BinaryIO) -> Image.Image:
    if not find_spec("imagecodecs"):
        raise ValueError(_NEEDS_CODECS)
    from imagecodecs import png_decode

    header = Image.open(file, formats=["PNG"])
    _check_size(2 * 4 * header.width * header.height)
    turn = Image.Image.getexif(header).get(ExifTags.Base.Orientation, 1)
    file.seek(0)
    bands = png_decode(file.read())
    return _picture(*_with_opacity(bands, (_ALPHA,)), turn)


def _decode_jpeg_2000(file: BinaryIO) -> Image.Image | None:
    header = file.read(2**20).partition(_CODESTREAM)[2]
    if not header:
        return None
    width, height, count, depth = struct.unpack_from(">4x2I24xHB", header)
    if count == 1 or depth < 8:  # it is stored less one
        return None
    if not find_spec("imagecodecs"):
        raise ValueError(_NEEDS_CODECS)
    from imagecodecs import jpeg2k_decode

    _check_size(4 * count * width * height)
    file.seek(0)
    return _picture(*_with_opacity(jpeg2k_decode(file.read(), planar=False), (_ALPHA,)), 1)


def _decode_tiff(file: BinaryIO) -> Image.Image | None:
    from tifffile import TIFF, TiffFile

    with TiffFile(file) as tiff:
        page: Any = tiff.pages[0]
        # Unless told otherwise, tifffile saves an array [h, w, bands] as h pages of w by bands.
        sideways = tiff.is_shaped and page.ndim == 2 and page.shape[1] <= _MOST_BANDS_AS_COLUMNS
        sideways = sideways and tiff.series[0].ndim == 3 and len(tiff.pages) > page.shape[1]
        depths = (1, 2, 4, 8, 16) if page.photometric == _GREY else (1, 2, 4, 8)
        plain = page.bitspersample in depths and page.sampleformat == 1 and not sideways
        plain = plain and page.samplesperpixel == (3 if page.photometric == _RGB else 1)
        if plain or page.photometric not in (_WHITE_IS_ZERO, _GREY, _RGB):
            return None
        if page.compression not in TIFF.DECOMPRESSORS and not find_spec("imagecodecs"):
            raise ValueError(_NEEDS_CODECS)
        _check_size((tiff.series[0] if sideways else page).nbytes)
        if sideways:
            bands = tiff.series[0].asarray()
        else:  # [planes, depth, h, w, interleaved bands]
            bands = np.concatenate(page.asarray(squeeze=False)[:, 0], axis=2)
        if page.photometric == _WHITE_IS_ZERO:
            bands = bands.max() - bands
        return _picture(*_with_opacity(bands, page.extrasamples), page.tags.valueof(274, 1))


def _with_opacity(bands: NDArray, extras: tuple[int, ...]) -> tuple[NDArray, NDArray | None]:
    """Writers call any fourth band alpha. A true one is mostly opaque where it shows at all."""
    if bands.shape[2] not in (2, 4) or extras[-1:] not in ((_ALPHA,), (_PREMULTIPLIED,)):
        return bands, None
    opacity = bands[..., -1] / (1 if bands.dtype.kind == "f" else np.iinfo(bands.dtype).max)
    if 2 * np.count_nonzero(opacity == 1) <= np.count_nonzero(opacity):
        return bands, None
    if extras[-1] == _PREMULTIPLIED:
        bands = bands / np.where(opacity > 0, opacity, 1)[..., None]
        bands = bands if bands.max() <= 1 else bands.round()
    return bands, opacity


def _picture(bands: NDArray, opacity: NDArray | None, turn: int) -> Image.Image:
    levels = bands[..., :3] if bands.shape[2] > 2 else bands[..., 0]
    if bands.shape[2] == 1:
        with np.errstate(over="ignore"):
            image = Image.fromarray(levels.astype(np.float32))
    else:
        image = Image.fromarray(levels if levels.dtype == np.uint8 else to_eight_bits(levels))
    if opacity is not None:
        image.putalpha(Image.fromarray((opacity.clip(0, 1) * 255).round().astype(np.uint8)))
    image.getexif()[ExifTags.Base.Orientation] = int(turn)
    return image


def _check_size(decoded_bytes: int) -> None:
    if decoded_bytes > MOST_GIGABYTES * 10**9:
        raise ValueError(f"its bands take more than the limit of {MOST_GIGABYTES} GB")
