"""The outlines in the COCO JSON of a labelling tool, which renumbers images and classes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, Discriminator, Field, Tag, ValidationError

from ..datasets.readers.coco import MOST_MEGABYTES
from ..errors import InputError, unknown
from ..geometry.outlines import Outline, exact_outlines_of
from ..geometry.regions import cropped
from ..store.classes import name_key
from ..store.files import read_text
from ..structures import Collection, Size
from .matching import Shape
from .names import ImageNames
from .run_lengths import decoded


def _as_polygon(numbers: list[float]) -> Any:
    if len(numbers) % 2:
        raise ValueError("an x lacks its y")
    return np.array(numbers, np.float32).reshape(-1, 2)


class _Entry(BaseModel, coerce_numbers_to_str=True):  # some tools write 1 here and "1" there
    pass


class _Image(_Entry):
    id: str
    file_name: str
    height: int | None = None  # Label Studio gives none for an image without outlines
    width: int | None = None


class _Category(_Entry):
    id: str
    name: str


class _RunLengths(BaseModel):
    counts: list[int] | str


_Polygon = Annotated[list[Annotated[float, Field(gt=-1e7, lt=1e7)]], AfterValidator(_as_polygon)]
_Segmentation = Annotated[
    Annotated[list[_Polygon] | None, Tag("polygons")] | Annotated[_RunLengths, Tag("RLE")],
    Discriminator(lambda given: "RLE" if isinstance(given, dict) else "polygons"),
]


class _Annotation(_Entry):
    image_id: str
    category_id: str
    segmentation: _Segmentation = None


class _Content(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_outlines(
    path: Path, names: ImageNames, collection: Collection, sizes: Mapping[str, Size]
) -> tuple[dict[str, list[Shape]], list[str]]:
    """The shapes of each of the run's images that the file lists, by id; and notes."""
    content = _parsed(path)
    images = {image.id: _image_id(image, path, names, sizes) for image in content.images}
    categories = {category.id: category.name for category in content.categories}
    if len(images) < len(content.images) or len(categories) < len(content.categories):
        raise InputError(f"{path} gives one id to several images, or to several categories.")
    names.check()

    classes = collection.classes[not collection.has_background :]
    values = {name_key(name): collection.classes.index(name) for name in classes}
    shapes: dict[str, list[Shape]] = {name: [] for name in images.values() if name}
    boxed = []
    for number, annotation in enumerate(content.annotations):
        place = f"{path}, annotations.{number}"
        if annotation.image_id not in images or annotation.category_id not in categories:
            raise InputError(f"{place} has an image_id or a category_id that the file lacks.")
        if not (name := images[annotation.image_id]):
            continue
        if not annotation.segmentation:
            boxed.append(name)
            continue
        if (value := values.get(name_key(category := categories[annotation.category_id]))) is None:
            raise InputError(
                f"{path}: {unknown('class', category, classes)} A new class needs a tag first."
            )
        try:
            shapes[name] += _shapes(annotation, value, sizes[name])
        except ValueError as error:
            raise InputError(f"{place} does not fit {name}: {error}.") from error
    for name in {name for name in boxed if not shapes[name]}:
        del shapes[name]  # or it would count as an image whose outlines were all deleted
    note = f"{len(boxed)} annotation(s) in {path} have no outline, such as boxes, and are not used."
    return shapes, [note] * bool(boxed)


def _parsed(path: Path) -> _Content:
    try:
        return _Content.model_validate_json(read_text(path, MOST_MEGABYTES))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"])) or "at the top"
        raise InputError(
            f"{path} is not COCO's JSON of images, annotations and categories ({place}: "
            f"{first['msg']}). Choose the format COCO when you export it."
        ) from error


def _image_id(
    image: _Image, path: Path, names: ImageNames, sizes: Mapping[str, Size]
) -> str | None:
    name = names.find(image.file_name)
    if name and image.height and image.width and (image.height, image.width) != sizes[name]:
        names.problems.append(
            f"{path} says that {image.file_name} is {image.width}x{image.height}, but upright "
            f"it is {sizes[name][1]}x{sizes[name][0]}."
        )
    return name


def _shapes(annotation: _Annotation, value: int, size: Size) -> list[Shape]:
    if isinstance(given := annotation.segmentation, _RunLengths):
        parts = exact_outlines_of(cropped(value, decoded(given.counts, size)))
        return [parts] if parts else []
    return [
        [Outline(value, np.asarray(each, np.float32), 0)] for each in given or () if len(each) > 2
    ]
