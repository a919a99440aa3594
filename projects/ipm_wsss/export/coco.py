"""The masks as COCO's JSON with polygons, the form that labelling tools import and edit."""

import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from ..geometry.outlines import Outline
from ..geometry.regions import Region
from ..store.files import atomic
from ..store.outlines import recording
from .source import Source


def write(source: Source, path: Path, final: Path) -> None:
    """One annotation for each object. The run remembers the outlines, to tell what was edited."""
    classes, numbers, images = source.collection.classes, count(1), []
    categories = [dict(id=n, name=name, supercategory="") for n, name in enumerate(classes) if n]
    # Image by image, so that memory does not grow with their number.
    with atomic(path) as file, recording(source.run, source.notes.append) as remember:
        file.write(b'{"info":{},"licenses":[],"annotations":[')
        for image_id, record in enumerate(source.records(), 1):
            mask, handed_out = source.mask(record), []
            name, (height, width) = record.id + record.image.suffix, mask.shape
            images.append(_compact(dict(id=image_id, file_name=name, height=height, width=width)))
            for region, outlines in source.objects(record, mask):
                keys = dict(id=next(numbers), image_id=image_id, category_id=region.value)
                file.write(b"," * (keys["id"] > 1) + _compact(keys | _shape(region, outlines)))
                handed_out += outlines
            remember(record.id, source.photos.get(record.id, ""), handed_out)
        file.write(b'],"images":[%b],"categories":%b}' % (b",".join(images), _compact(categories)))


def _compact(content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()


def _shape(region: Region, outlines: Sequence[Outline]) -> dict:
    polygons = [outline.polygon.ravel().tolist() for outline in outlines]
    return dict(segmentation=polygons, bbox=region.box, area=region.area, iscrowd=0)
