"""COCO's JSON, read for its tags. Boxes and outlines are not used."""

import json
from collections import defaultdict
from pathlib import Path

from ...errors import InputError, some
from ...store.files import read_text
from .index import ImageIndex
from .tagging import Tagging

MOST_MEGABYTES = 1000
_KEYS = (
    "images",
    "annotations",
    "categories",
    "id",
    "file_name",
    "name",
    "supercategory",
    "image_id",
    "category_id",
)


def coco_splits(root: Path) -> list[Path]:
    """The JSON files of COCO's own folder: `train`, then `val` if it is there."""
    trains = sorted(root.glob("annotations/instances_train*.json"))
    if len(trains) > 1:
        raise InputError(f"{root} has {some([file.name for file in trains])}. Choose with --tags.")
    vals = [file.with_name(file.name.replace("_train", "_val")) for file in trains]
    return trains + [file for file in vals if file.is_file()]


def read_coco_splits(splits: list[Path], index: ImageIndex) -> Tagging:
    tagging, *others = (read_coco(file, index) for file in splits)
    for held_out in others:
        tagging.held_out += held_out.tags.keys() - tagging.tags.keys()
        tagging.problems += held_out.problems
    tagging.notes.clear()  # of each split, the other's images are left out
    tagging.note_left_out(index, f"are not in {' or '.join(file.name for file in splits)}")
    return tagging


def read_coco(path: Path, index: ImageIndex) -> Tagging:
    try:
        # Dropping the outlines as they are parsed saves gigabytes on a large file.
        content = json.loads(
            read_text(path, MOST_MEGABYTES),
            object_hook=lambda entry: {key: entry[key] for key in _KEYS if key in entry},
        )
        # Ids as text: some tools write 1 in one list and "1" in another.
        names = {str(each["id"]): _name(each, path) for each in content["categories"]}
        parents = {
            str(each["id"]): str(each.get("supercategory")) for each in content["categories"]
        }
        files = {str(each["id"]): str(each["file_name"]) for each in content["images"]}
        categories = defaultdict(set)
        for annotation in content["annotations"]:
            categories[str(annotation["image_id"])].add(str(annotation["category_id"]))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not JSON: {error}. JSON Lines need the suffix .jsonl."
        ) from error
    except (KeyError, TypeError) as error:
        lack = f"an entry lacks {error}" if isinstance(error, KeyError) else "it has another shape"
        raise InputError(
            f"{path} is not COCO's JSON of images, annotations and categories: {lack}. "
            "Export the tags as COCO, CSV or JSON Lines."
        ) from error

    annotated = set().union(*categories.values())
    order = sorted(names, key=lambda key: (len(key), key))
    # Roboflow puts a category above all others, which no object has. It may share a child's name.
    first = {names[key]: key for key in reversed(order)}
    roots = {
        first[name] for key, name in parents.items() if first.get(name, key) != key
    } - annotated
    declared = [names[key] for key in order if key not in roots]
    tagging = Tagging(path, declared=declared, ordered=True)
    tagging.reading = [f"Tags: the categories of each image's annotations in {path}"]
    for kind, known, used in (
        ("images", files, {*categories}),
        ("categories", names, annotated),
    ):
        if len(known) < len(content[kind]):
            tagging.problems.append(f"{path} gives one id to several {kind}.")
        if strangers := sorted(used - {*known}):
            tagging.problems.append(
                f"{path} annotates {kind} that it lacks: ids {some(strangers)}."
            )
    for image_id, name in files.items():
        with tagging.collecting(f"{path}: "):
            tagging.add(index.find(name), [names.get(key, "") for key in categories[image_id]])
    tagging.note_left_out(index, f"are not in {path}")
    if roots:
        unused = some(sorted(repr(names[key]) for key in roots))
        tagging.notes.append(f"The parent category {unused} has no objects, and is left out.")
    return tagging


def _name(category: dict, path: Path) -> str:
    if category["name"] is None or not str(category["name"]).strip():
        raise InputError(f"Category {category['id']} in {path} has no name.")
    return str(category["name"])
