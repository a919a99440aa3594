"""`ipm-wsss prepare`: what the benchmarks need beyond the files that they are published as."""

import json
from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..errors import InputError, some
from ..store.classes import name_key
from ..store.files import read_lines, read_text, without_suffix, write_text
from ..store.images import Pixels
from ..store.masks import mask_path, write_mask
from .readers import read_collection
from .readers.coco import MOST_MEGABYTES, coco_splits
from .readers.index import ImageIndex
from .readers.voc import LISTS, TRUTH


def prepare(data: Path, sbd: Path | None) -> str:
    """Returns what was done."""
    if sbd:
        return _list_with_sbd(data, sbd)
    if not (splits := coco_splits(data)):
        raise InputError(
            f"{data} has no annotations/instances_train2014.json, so it is not COCO's folder. "
            "For VOC2012, give --sbd."
        )
    if not find_spec("pycocotools"):
        raise InputError("Drawing COCO's masks needs one more package: pip install pycocotools")
    collection = read_collection(data)
    if collection.problems:
        raise InputError.listing(collection.problems)
    index = ImageIndex(data, [data / TRUTH])
    count = sum(_draw_truth(file, index, collection.classes, data / TRUTH) for file in splits)
    return f"Drew {count} true masks in {data / TRUTH}"


def _list_with_sbd(voc: Path, sbd: Path) -> str:
    """SBD outlines more of VOC2012's own photos. Only its lists are needed: VOC has their tags."""
    places = (sbd, sbd / "dataset", sbd / "benchmark_RELEASE/dataset")
    lists = next((place for place in places if (place / "train.txt").is_file()), None)
    if lists is None:
        raise InputError(f"{sbd} has no train.txt. --sbd is SBD's folder benchmark_RELEASE.")
    train, val, *added = (
        {*read_lines(folder / name)} - {""}
        for folder in (voc / LISTS, lists)
        for name in ("train.txt", "val.txt")
    )
    ids, target = sorted(train.union(*added) - val), voc / LISTS / "train_aug.txt"
    if absent := [name for name in ids if not (voc / f"Annotations/{name}.xml").is_file()]:
        raise InputError(f"{voc} is not the whole VOC2012: it has no annotation of {some(absent)}.")
    if target.exists() and sorted(filter(None, read_lines(target))) != ids:
        raise InputError(f"{target} exists, with other lines. Move it away first.")
    write_text(target, "".join(f"{name}\n" for name in ids))
    return f"Listed {len(ids)} images in {target}"


def _draw_truth(file: Path, index: ImageIndex, classes: Sequence[str], out: Path) -> int:
    """A mask that is there already is kept."""
    content = json.loads(read_text(file, MOST_MEGABYTES))
    by_name = {name_key(name): value for value, name in enumerate(classes)}
    values = {
        str(category["id"]): by_name.get(name_key(str(category["name"])), 0)
        for category in content["categories"]
    }
    objects = defaultdict(list)
    for annotation in content["annotations"]:
        objects[str(annotation["image_id"])].append(annotation)
    drawn = 0
    for image in tqdm(content["images"], desc=file.name, unit="mask", disable=None):
        path = mask_path(out, without_suffix(index.find(image["file_name"])))
        if not path.exists():
            size = (image["height"], image["width"])
            write_mask(path, _mask(objects[str(image["id"])], values, size))
            drawn += 1
    return drawn


def _mask(objects: list[dict], values: dict[str, int], size: tuple[int, int]) -> Pixels:
    """Where objects overlap, the smaller lies on top, as a cup does on a table."""
    from pycocotools import mask as codec

    mask, regions = np.zeros(size, np.uint8), []
    for each in objects:
        shape = each.get("segmentation")
        if isinstance(shape, list):
            polygons = [polygon for polygon in shape if len(polygon) >= 6]
            shape = polygons and codec.merge(codec.frPyObjects(polygons, *size))
        elif shape and isinstance(shape["counts"], list):
            shape = codec.frPyObjects(shape, *size)
        if shape:
            regions.append((int(codec.area(shape)), values[str(each["category_id"])], shape))
    for _, value, shape in sorted(regions, key=lambda region: region[:2], reverse=True):
        mask[codec.decode(shape) > 0] = value
    return mask
