"""Images, polygons and `data.yaml`, as Ultralytics trains a segmentation model on them."""

from pathlib import Path

import yaml

from ..errors import InputError
from ..geometry.outlines import joined
from ..store.files import write_text
from ..structures import Record
from .source import Source


def write(source: Source, folder: Path, final: Path) -> None:
    """YOLO has no class for the background, so its class n is mask value n + 1."""
    parts = set()
    for record, is_val in source.split_records():
        parts.add(part := "val" if is_val else "train")
        labels = folder / "labels" / part / f"{_name(record)}.txt"
        if labels.exists():
            raise InputError(f"{record.image} would have another photo's labels. Rename it.")
        source.copy_photo(record, folder / "images" / part / f"{_name(record)}.jpg")
        write_text(labels, _labels(source, record))
    # Without a `path`, Ultralytics starts from the file's own folder, so the export can be moved.
    places = dict(train="images/train", val="images/val" if "val" in parts else "images/train")
    names = dict(names=[*source.collection.classes[1:]])
    # All in quotes: YAML readers differ on whether a bare `1e3` or `no` is text.
    quoted = yaml.safe_dump(places | names, allow_unicode=True, sort_keys=False, default_style='"')
    write_text(folder / "data.yaml", quoted)


def _name(record: Record) -> str:
    """Ultralytics finds an image's labels by renaming the last folder that is called `images`."""
    *folders, name = record.id.split("/")
    return "/".join([*("images_" if each == "images" else each for each in folders), name])


def _labels(source: Source, record: Record) -> str:
    mask, lines = source.mask(record), []
    for region, outlines in source.objects(record, mask):
        shares = joined([outline.polygon for outline in outlines]) / mask.shape[::-1]
        lines.append(f"{region.value - 1} {' '.join(f'{n:.6f}' for n in shares.ravel())}\n")
    return "".join(lines)
