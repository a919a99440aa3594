"""Pairs of image and mask, in the layout that `datasets.load_dataset` reads as an image folder."""

import json
from pathlib import Path

from ..store.files import write_json
from .source import Source


def write(source: Source, folder: Path, final: Path) -> None:
    """Files are numbered: `datasets` would take a `test` or `val` in their names for a split."""
    for number, (record, is_val) in enumerate(source.split_records()):
        part = folder / ("validation" if is_val else "train")
        image, mask = f"images/{number:06}.jpg", f"masks/{number:06}.png"
        source.copy_photo(record, part / image)
        source.copy_mask(record, part / mask)
        row = dict(file_name=image, mask_file_name=mask, name=record.id + record.image.suffix)
        with (part / "metadata.jsonl").open("a") as rows:
            rows.write(f"{json.dumps(row)}\n")
    write_json(folder / "id2label.json", dict(enumerate(source.collection.classes)))
