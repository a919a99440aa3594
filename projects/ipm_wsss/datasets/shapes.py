"""A generated data set in the VOC layout, with exact masks: patterned shapes on clutter."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageDraw

from ..store.classes import write_classes
from ..store.files import write_text
from ..store.images import Pixels
from ..store.masks import mask_path, write_mask
from ..structures import BACKGROUND
from .readers.voc import LISTS

SHAPES = ("disc", "square", "triangle")
_CORNERS = (48, 4, 3)
_COLOURS = ((215, 60, 50), (50, 90, 215), (235, 200, 40))


def write_shapes(root: Path, train: int, val: int, side: int, seed: int = 0) -> None:
    generator = np.random.default_rng(seed)
    ids = [f"shapes_{number:04d}" for number in range(train + val)]
    for folder in ("JPEGImages", "Annotations"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for image_id in ids:
        image, mask = _scene(generator, side)
        Image.fromarray(image).save(root / "JPEGImages" / f"{image_id}.jpg", quality=92)
        write_mask(mask_path(root / "SegmentationClass", image_id), mask)
        annotation = ElementTree.Element("annotation")
        for value in np.unique(mask[mask > 0]):
            thing = ElementTree.SubElement(annotation, "object")
            ElementTree.SubElement(thing, "name").text = SHAPES[value - 1]
        ElementTree.ElementTree(annotation).write(root / "Annotations" / f"{image_id}.xml")
    write_classes(root / "classes.txt", (BACKGROUND, *SHAPES))
    for split, members in (("train", ids[:train]), ("val", ids[train:])):
        write_text(root / LISTS / f"{split}.txt", "".join(f"{i}\n" for i in members))


def _scene(generator: np.random.Generator, side: int) -> tuple[Pixels, Pixels]:
    height, width = side - int(generator.integers(side // 4)), side
    blotches = generator.normal((110, 130, 110), 22, (5, 5, 3)).clip(0, 255).astype(np.uint8)
    image = np.array(Image.fromarray(blotches).resize((width, height)), dtype=float)
    labels = Image.new("L", (width, height))
    count = generator.choice(3, p=(0.15, 0.55, 0.3))
    for kind in generator.choice(len(SHAPES), count, replace=False).tolist():
        radius = generator.uniform(0.22, 0.34) * side
        x, y = generator.uniform(0.25, 0.75, 2) * (width, height)
        ImageDraw.Draw(labels).regular_polygon(
            (x, y, radius), _CORNERS[kind], generator.uniform(0, 360), fill=kind + 1
        )
    mask = np.array(labels)
    rows, columns = np.indices(mask.shape)
    patterns = (np.sin(rows) * np.sin(columns), np.sin(rows / 1.5), np.sin((rows + columns) / 2))
    for value, (colour, pattern) in enumerate(zip(_COLOURS, patterns, strict=True), 1):
        paint = generator.normal(colour, 15) + 18 * pattern[..., None]
        image = np.where((mask == value)[..., None], paint, image)
    return generator.normal(image, 4).clip(0, 255).astype(np.uint8), mask
