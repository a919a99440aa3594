"""From a user's folder and tags, in any layout, to a Collection. Nothing here imports torch."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...store.classes import name_key, read_classes
from ...structures import Collection
from .coco import coco_splits, read_coco, read_coco_splits
from .folders import read_class_folders
from .index import ImageIndex
from .options import ReadOptions
from .table import read_table
from .tagging import assemble
from .voc import TRUTH, read_voc, read_xml_folder


def read_collection(
    data: Path,
    tags: Path | None = None,
    skip: Sequence[Path] = (),
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
) -> Collection:
    """Faults of single images or rows go to its `problems`. Folders in `skip` hold no photos."""
    if not data.is_dir():
        what = "is a file; DATA is a folder of images" if data.exists() else "does not exist"
        raise InputError(f"{data} {what}.")
    is_voc, is_xml = (data / "JPEGImages").is_dir(), bool(tags and tags.is_dir())
    is_table = tags and not is_xml and tags.suffix.lower() != ".json"
    if not is_table and (options.image_column or options.tag_columns or options.tag_separator):
        raise InputError("--image-column, --tag-column and --tag-separator need a table as --tags.")
    splits = [] if is_voc or tags else coco_splits(data)
    classes_file = data / "classes.txt"
    listed = read_classes(classes_file) if classes_file.is_file() else ()
    keys = {*map(name_key, listed)}
    used = [*skip, data / TRUTH, classes_file, *splits, *([tags] if tags and not is_xml else [])]
    index = ImageIndex(data / "JPEGImages" if is_voc else data, used, (".xml",) * is_xml)
    if splits:
        tagging = read_coco_splits(splits, index)
    elif tags is None:
        tagging = read_voc(data, index) if is_voc else read_class_folders(index, keys)
    elif is_table:
        tagging = read_table(tags, index, options, keys)
    else:
        tagging = (read_xml_folder if is_xml else read_coco)(tags, index)
    collection = assemble(tagging, index, listed, options.background)
    if options.no_background and len(collection.classes) < 3:
        raise InputError(
            f"With --no-background, {collection.classes[1]!r} would fill every image, because it "
            "is the only class. Give --with-background."
        )
    return replace(collection, has_background=not options.no_background)
