"""What a stage made of an image, as a see-through picture to lay over the photo."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from ..store.images import Pixels, opened
from ..store.masks import read_mask
from ..structures import IGNORE, Record
from .pictures import COLOURS, difference_tint, opacity_of
from .results import Results

Box = tuple[int, int, int, int]  # left, top, right, bottom, in the full image's pixels
Extent = tuple[int, int]  # width, height

_SEEDS_SIDE = 2048  # their own grid is far coarser
_STRIPE_PERIOD, _STRIPE_OPACITY = 9, 0.95


def extent_of(results: Results, record: Record) -> Extent:
    with opened(results.run.mask_file(record.id)) as mask:
        return mask.size


def fitted(extent: Extent, side: int) -> Extent:
    """`extent`, scaled until its longer side is `side`."""
    width, height = (max(1, round(length * side / max(extent))) for length in extent)
    return width, height


def read_layer(results: Results, record: Record, name: str, side: int = _SEEDS_SIDE) -> np.ndarray:
    """Mask values, or IPM's signed difference, on a grid that spans the image."""
    grid = _stored(results, record, name, side)
    if results.collection.has_background or grid.dtype != np.uint8:
        return grid
    return np.where(grid == 0, np.uint8(IGNORE), grid)  # 0 can then only mean "not known"


def _stored(results: Results, record: Record, name: str, side: int) -> np.ndarray:
    kind, stage = results.layers[name]
    if kind == "masks":
        return results.run.mask(record.id, stage)
    if kind == "truth":
        truth = read_mask(Path(results.last.true_masks[record.id]))
        black_and_white = len(results.collection.classes) == 2 and not (truth == 1).any()
        return truth // IGNORE if black_and_white else truth
    cam = results.run.cam(record.id, stage)
    if cam.difference is not None and kind == "difference":
        return cam.difference.numpy()
    from ..ops.maps import to_mask  # it needs torch, without which a review starts at once

    size = fitted(cam.image_size, min(side, max(cam.image_size)))
    return to_mask(replace(cam, image_size=size)).numpy()


def sampled(grid: np.ndarray, extent: Extent, size: Extent, box: Box | None = None) -> np.ndarray:
    """The `box` of a grid that spans an image of `extent`, at `size`."""
    across, down = grid.shape[1] / extent[0], grid.shape[0] / extent[1]
    left, top, right, bottom = box or (0, 0, *extent)
    far = min(right * across, grid.shape[1]), min(bottom * down, grid.shape[0])
    method = Image.Resampling.NEAREST if grid.dtype == np.uint8 else Image.Resampling.BILINEAR
    return np.array(Image.fromarray(grid).resize(size, method, (left * across, top * down, *far)))


def values_in(grid: np.ndarray) -> list[int]:
    """For a legend. IPM's difference has none."""
    counts = Image.fromarray(grid).histogram() if grid.dtype == np.uint8 else []
    return [value for value, count in enumerate(counts) if count]


def layer_png(grid: np.ndarray, striped: np.ndarray | None = None) -> bytes:
    content = BytesIO()
    if grid.dtype == np.uint8:
        _mask_tint(grid, striped).save(content, format="PNG")
    else:
        colours, opacity = difference_tint(grid)
        levels = np.dstack([colours, (16 * opacity).round() * 255 / 16])  # few, to pack well
        Image.fromarray(levels.astype(np.uint8)).save(content, format="PNG")
    return content.getvalue()


def _mask_tint(values: Pixels, striped: np.ndarray | None) -> Image.Image:
    opacity = opacity_of(values)
    if striped is not None:
        rows, columns = np.ogrid[: values.shape[0], : values.shape[1]]
        opacity[striped & ((rows + columns) % _STRIPE_PERIOD < 3)] = _STRIPE_OPACITY
    codes = values.astype(np.uint16) << 8 | (255 * opacity).astype(np.uint8)
    used = np.flatnonzero(np.bincount(codes.ravel()))
    palette = np.column_stack([COLOURS[used >> 8], used & 255]).astype(np.uint8)
    places = np.zeros(used[-1] + 1, np.uint16)
    places[used] = np.arange(len(used))
    if len(used) > 256:
        return Image.fromarray(palette[places[codes]])
    picture = Image.fromarray(places.astype(np.uint8)[codes])  # a palette is quick and small
    picture.putpalette(palette.tobytes(), "RGBA")
    return picture
