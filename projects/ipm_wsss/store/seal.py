"""The signature in the pictures that we write, which tells whether anyone changed them since."""

import zlib
from pathlib import Path

from PIL import Image

from .images import opened

_MAKER = "ipm-wsss"
WHOLE_EDIT = "edited mask, kept by ipm-wsss"  # a person's work, so no seal of ours
GIVEN_MARKS = "given marks, kept by ipm-wsss"


def seal_of(image: Image.Image) -> str:
    """For a PNG's `Software`, or a JPEG's comment. Editors often keep those."""
    return f"{_MAKER} {zlib.crc32(image.tobytes()):08x}"


def is_ours(path: Path) -> bool:
    """Whether this began as one of our masks or overlays."""
    return signature_in(path).partition(" ")[0] == _MAKER


def signature_in(path: Path) -> str:
    with opened(path) as image:
        return _signature(image)


def is_unedited(path: Path) -> bool:
    """Whether we wrote these very pixels, and so whether the file is ours to replace."""
    with opened(path) as image:
        if _signature(image) == _MAKER:  # run format 1: an editor would have added its own entries
            return image.format == "JPEG" or (image.mode, len(image.info)) == ("P", 1)
        return _signature(image) == seal_of(image)


def _signature(image: Image.Image) -> str:
    comment = image.info.get("comment") if image.format == "JPEG" else None
    return comment.decode("latin-1") if comment else str(image.info.get("Software"))
