"""Masks as indexed PNGs, and true masks as other tools save them."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ..errors import InputError
from ..structures import IGNORE
from .files import write_bytes
from .images import Pixels, opened
from .instances import Instances, instances_chunk
from .seal import seal_of

# VOC's colours: the bits of a value are dealt out to red, green and blue, highest bit first.
PALETTE = [
    [
        sum((value >> (3 * bit + channel) & 1) << (7 - bit) for bit in range(3))
        for channel in range(3)
    ]
    for value in range(256)
]
_LEVELS = bytes(level for colour in PALETTE for level in colour)
_WHITE = (255, 255, 255)
_VALUE_OF = {tuple(colour): value for value, colour in enumerate(PALETTE)}


def mask_path(folder: Path, image_id: str) -> Path:
    return folder / f"{image_id}.png"


def encode_mask(
    mask: Pixels, signature: str | None = None, instances: Instances | None = None
) -> bytes:
    image, entries, content = Image.fromarray(mask), PngInfo(), BytesIO()
    image.putpalette(_LEVELS)
    entries.add_text("Software", signature or seal_of(image))
    if instances is not None:
        entries.add(*instances_chunk(instances))
    image.save(content, format="PNG", pnginfo=entries)
    return content.getvalue()


def write_mask(path: Path, mask: Pixels, instances: Instances | None = None) -> None:
    write_bytes(path, encode_mask(mask, instances=instances))


def read_painted_mask(path: Path) -> Pixels:
    """One of our masks that may have been through an editor, which can renumber a palette."""
    with opened(path) as image:
        palette = bytes(image.getpalette() or ()) if image.mode == "P" else _LEVELS
        if not _LEVELS.startswith(palette):
            used = [index for index, count in enumerate(image.histogram()) if count]
            colours = {tuple(palette[3 * index : 3 * index + 3]) for index in used}
            if len(colours) == len(used) and colours <= _VALUE_OF.keys():
                return _from_colours(np.array(image.convert("RGB")), path)
    return read_mask(path)


def read_painted_marks(path: Path) -> Pixels:
    """A layer of marks as an editor saves it: what is transparent, or white, is unmarked."""
    with opened(path) as image:
        in_colours = image.mode in ("RGB", "RGBA") or _is_colours_on_white(image)
        if not (in_colours or image.has_transparency_data):
            return read_painted_mask(path)
        colours = np.array(image.convert("RGBA"))
    marked, marks = colours[..., 3] > 127, np.full(colours.shape[:2], IGNORE, np.uint8)
    if in_colours:
        marked &= colours[..., :3].min(axis=2) < 255
        marks[marked] = _from_colours(colours[marked][:, :3], path)
    else:
        marks[marked] = read_painted_mask(path)[marked]
    return marks


def _is_colours_on_white(image: Image.Image) -> bool:
    """Whether an editor gave such a picture a palette, whose indices then mean nothing."""
    if image.mode != "P":
        return False
    used = {colour for _, colour in image.convert("RGB").getcolors() or ()}
    return _WHITE in used and bool(used - {_WHITE, (0, 0, 0)}) and used <= {_WHITE, *_VALUE_OF}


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
