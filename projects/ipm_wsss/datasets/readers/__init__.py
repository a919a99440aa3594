"""From a user's folder and tags, in any layout, to a Collection. Nothing here imports torch."""

from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError
from ...structures import Collection
from .coco import coco_splits, read_coco, read_coco_splits
from .folders import read_class_folders
from .index import ImageIndex
from .table import read_table
from .tagging import assemble
from .voc import TRUTH, read_voc, read_xml_folder


def read_collection(data: Path, tags: Path | None = None, skip: Sequence[Path] = ()) -> Collection:
    """Faults of single images or rows go to its `problems`. Folders in `skip` hold no photos."""
    if not data.is_dir():
        what = "is a file; DATA is a folder of images" if data.exists() else "does not exist"
        raise InputError(f"{data} {what}.")
    is_voc = (data / "JPEGImages").is_dir()
    splits = [] if is_voc or tags else coco_splits(data)
    index = ImageIndex(data / "JPEGImages" if is_voc else data, [*skip, data / TRUTH])
    if splits:
        tagging = read_coco_splits(splits, index)
    elif tags is None:
        tagging = read_voc(data, index) if is_voc else read_class_folders(index)
    elif tags.is_dir():
        tagging = read_xml_folder(tags, index)
    else:
        tagging = (read_coco if tags.suffix.lower() == ".json" else read_table)(tags, index)
    return assemble(tagging, index, data / "classes.txt")
