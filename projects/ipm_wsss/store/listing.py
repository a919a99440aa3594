"""A Collection as a file, so that every process of a stage sees the same images and tags."""

import json
from collections.abc import Mapping
from pathlib import Path

from ..structures import Collection, Record
from .files import read_json, reading

LISTING_FILE = "ipm-wsss-images.json"


def listing_text(collection: Collection, photo_digests: Mapping[str, str] | None = None) -> str:
    rows = [
        [(r.id, str(r.image.absolute()), r.tags) for r in part]
        for part in (collection.training, collection.held_out)
    ]
    content = dict(classes=collection.classes, has_background=collection.has_background)
    return json.dumps(dict(content, records=rows, photos=photo_digests or {}))


def read_listing(path: Path) -> tuple[Collection, dict[str, str]]:
    """Also the photos' digests by id, if it has them."""
    with reading(path):
        content = read_json(path)
        training, held_out = (
            [Record(name, Path(image), tuple(tags)) for name, image, tags in rows]
            for rows in content["records"]
        )
        classes, background = tuple(content["classes"]), content.get("has_background", True)
        collection = Collection(path.parent, classes, training, held_out, has_background=background)
    return collection, content.get("photos", {})
