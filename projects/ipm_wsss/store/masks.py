"""Masks as indexed PNGs, and true masks as other tools save them."""

from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ..errors import InputError
from .files import atomic
from .images import SIGNATURE, Pixels, opened

# VOC's colours: the bits of a value are dealt out to red, green and blue, highest bit first.
PALETTE = [
    [
        sum((value >> (3 * bit + channel) & 1) << (7 - bit) for bit in range(3))
        for channel in range(3)
    ]
    for value in range(256)
]
_LEVELS = bytes(level for colour in PALETTE for level in colour)
_VALUE_OF = {tuple(colour): value for value, colour in enumerate(PALETTE)}


def mask_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.png"


def write_mask(path: Path, mask: Pixels) -> None:
    image = Image.fromarray(mask)
    image.putpalette(_LEVELS)
    signature = PngInfo()
    signature.add_text("Software", SIGNATURE)
    with atomic(path) as file:
        image.save(file, format="PNG", pnginfo=signature)


def read_mask(path: Path) -> Pixels:
    """Mask values [H, W]: an image's indices or grey levels, or its colours if they are VOC's."""
    with opened(path) as image:
        if image.mode in ("RGB", "RGBA"):
            return _from_colours(np.array(image.convert("RGB")), path)
        values = np.array(image.getchannel(0) if image.mode == "LA" else image)
    if values.dtype != np.uint8 and values.max() > 255:
        raise InputError(f"{path} has the value {values.max()}; a mask's values end at 255.")
    return values.astype(np.uint8, copy=False)


def _from_colours(colours: Pixels, path: Path) -> Pixels:
    codes = colours.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    distinct, places = np.unique(codes, return_inverse=True)
    used = [tuple(code.to_bytes(3, "big")) for code in distinct.tolist()]
    if all(colour in _VALUE_OF for colour in used):
        return np.array([_VALUE_OF[colour] for colour in used], np.uint8)[places].reshape(
            codes.shape
        )
    if all(len(set(colour)) == 1 for colour in used):
        return colours[..., 0]
    stranger = next(colour for colour in used if colour not in _VALUE_OF)
    raise InputError(
        f"{path} is an RGB mask, and its colour {stranger} names no class. "
        "Save it as an indexed or grey PNG whose values are class numbers."
    )
