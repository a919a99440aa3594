"""Whether the segmenter finds each tag in images that it did not learn from."""

from pathlib import Path
from typing import TypedDict

import numpy as np
from PIL import Image

from ..store.masks import mask_path, read_mask
from ..structures import Collection
from ..threads import in_threads


class Recall(TypedDict):
    """Numbers of images."""

    tagged: int
    found: int  # of those, with any pixel of the class
    untagged: int
    false_alarms: int  # of those, with any pixel of the class


def recall_by_class(folder: Path, collection: Collection) -> dict[str, Recall]:
    """`folder` has the segmenter's masks. Empty if no held-out image's tags are known."""
    known = {r.id: r.tags for r in collection.training if r.id in collection.spared}
    known |= {
        r.id: collection.held_out_tags[r.id]
        for r in collection.held_out
        if r.id in collection.held_out_tags
    }
    if not known:
        return {}

    def shown(image_id: str) -> list[int]:
        return Image.fromarray(read_mask(mask_path(folder, image_id))).histogram()

    seen = np.array(in_threads(shown, known)) > 0
    tagged = np.zeros_like(seen)
    for row, tags in zip(tagged, known.values(), strict=True):
        row[list(tags)] = True
    columns = [x.sum(axis=0).tolist() for x in (tagged, tagged & seen, ~tagged, ~tagged & seen)]
    rows = zip(collection.classes, *columns, strict=False)
    return {
        name: Recall(tagged=a, found=b, untagged=c, false_alarms=d)
        for name, a, b, c, d in list(rows)[1:]
    }
