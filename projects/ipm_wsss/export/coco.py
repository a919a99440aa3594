"""The masks as COCO's JSON with polygons, the form that labelling tools import and edit."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..store.files import atomic
from ..store.run import Run

Ring = NDArray[np.int32]  # [points, 2] as x, y


def write(run: Run, path: Path, final: Path) -> None:
    """One annotation for each connected region of a class."""
    collection = run.masked_images()
    categories = [dict(id=value, name=name) for value, name in enumerate(collection.classes)][1:]
    images, numbers = [], count(1)
    with atomic(path) as file:  # region by region: 15,000 images' polygons would take 4 GB
        file.write(b'{"info":{},"annotations":[')
        for image_id, record in enumerate(collection.training, 1):
            mask = run.mask(record.id)
            name, (height, width) = record.id + record.image.suffix, mask.shape
            images.append(dict(id=image_id, file_name=name, height=height, width=width))
            areas = Image.fromarray(mask).histogram()
            for value in (value for value in range(1, len(collection.classes)) if areas[value]):
                for region in _regions(mask == value):
                    keys = dict(id=next(numbers), image_id=image_id, category_id=value)
                    file.write(b"," * (keys["id"] > 1) + _compact(keys | region))
        file.write(b'],"images":%b,"categories":%b}' % (_compact(images), _compact(categories)))


def _compact(content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()


def _regions(pixels: NDArray[np.bool_]) -> Iterator[dict]:
    left, top, width, height = cv2.boundingRect(pixels.view(np.uint8))
    # OpenCV's contours run through pixel centres. On a picture of the pixels' corners, edges and
    # centres, they run along the pixels' borders instead, as COCO's polygons do.
    fine: np.ndarray = np.zeros((2 * height + 1, 2 * width + 1), np.uint8)
    fine[1::2, 1::2] = pixels[top : top + height, left : left + width]
    fine = cv2.dilate(fine, np.ones((3, 3), np.uint8))
    _, components = cv2.connectedComponents(fine)
    areas = np.bincount(components[1::2, 1::2].ravel())
    contours, tree = cv2.findContours(fine, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings = [contour[:, 0].astype(np.int32) for contour in contours]
    holes: dict[int, list[Ring]] = {n: [] for n, links in enumerate(tree[0]) if links[3] < 0}
    for ring, links in zip(rings, tree[0], strict=True):
        if links[3] >= 0:
            holes[links[3]].append(ring)
    for outer, inner in holes.items():
        polygon = _joined(rings[outer], inner) / 2 + (left, top)
        corner, size = polygon.min(axis=0), np.ptp(polygon, axis=0)
        area = int(areas[components[tuple(rings[outer][0, ::-1])]])
        box = [*corner.tolist(), *size.tolist()]
        yield dict(segmentation=[polygon.ravel().tolist()], bbox=box, area=area, iscrowd=0)


def _joined(outline: Ring, holes: list[Ring]) -> Ring:
    """COCO's polygons have no holes, so each is tied to the outline by a cut of no width."""
    for hole in holes:
        nearest = int(np.square(outline - hole[0]).sum(axis=1).argmin())
        outline = np.concatenate([outline[: nearest + 1], hole, hole[:1], outline[nearest:]])
    return outline
