"""COCO's JSON, read for its tags. Boxes and outlines are not used."""

import json
from collections import defaultdict
from pathlib import Path

from ...errors import InputError, some
from ...store.files import read_text
from .index import ImageIndex
from .tagging import Tagging

_MOST_MEGABYTES = 1000
_KEYS = (
    "images",
    "annotations",
    "categories",
    "id",
    "file_name",
    "name",
    "image_id",
    "category_id",
)


def read_coco(path: Path, index: ImageIndex) -> Tagging:
    """Classes keep the order of their category ids, without the gaps."""
    try:
        # Dropping the outlines as they are parsed saves gigabytes on a large file.
        content = json.loads(
            read_text(path, _MOST_MEGABYTES),
            object_hook=lambda entry: {key: entry[key] for key in _KEYS if key in entry},
        )
        # Ids as text: some tools write 1 in one list and "1" in another.
        names = {str(each["id"]): _name(each, path) for each in content["categories"]}
        files = {str(each["id"]): str(each["file_name"]) for each in content["images"]}
        categories = defaultdict(set)
        for annotation in content["annotations"]:
            categories[str(annotation["image_id"])].add(str(annotation["category_id"]))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from error
    except (KeyError, TypeError) as error:
        lack = f"an entry lacks {error}" if isinstance(error, KeyError) else "it has another shape"
        raise InputError(
            f"{path} is not COCO's JSON of images, annotations and categories: {lack}."
        ) from error

    declared = [names[key] for key in sorted(names, key=lambda key: (len(key), key))]
    tagging = Tagging(path, declared=declared, ordered=True)
    for kind, known, used in (
        ("images", files, {*categories}),
        ("categories", names, set().union(*categories.values())),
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
    return tagging


def _name(category: dict, path: Path) -> str:
    if category["name"] is None or not str(category["name"]).strip():
        raise InputError(f"Category {category['id']} in {path} has no name.")
    return str(category["name"])
