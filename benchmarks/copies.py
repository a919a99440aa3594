"""Data sets of any size, made of cropped and mirrored copies of real photographs."""

import csv
import random
from itertools import cycle, islice
from pathlib import Path

from PIL import Image, ImageOps

from ipm_wsss.datasets.readers import read_collection


def write_copies(data: Path, out: Path, images: int, side: int = 0, classes: int = 0) -> list:
    """Returns the arguments that name the copies. 0 keeps the source's size, or its classes.

    Classes are merged or split at random to make up their number, so they serve timing only.
    """
    source, draw = read_collection(data), random.Random(0)
    known = len(source.classes) - 1
    classes = classes or known
    (out / "photos").mkdir(parents=True)
    with (out / "tags.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["image", "tags"])
        for number, record in enumerate(islice(cycle(source.training), images)):
            photo = Image.open(record.image).convert("RGB")
            left, top, right, bottom = (draw.uniform(0, 0.05) * s for s in photo.size * 2)
            view = photo.crop((left, top, photo.width - right, photo.height - bottom))
            view = ImageOps.contain(view, (side, side)) if side else view
            view = ImageOps.mirror(view) if draw.random() < 0.5 else view
            view.save(out / "photos" / f"{number}.jpg")
            split = known * draw.randrange(-(-classes // known))
            tags = {f"class_{(tag + split) % classes}" for tag in record.tags}
            table.writerow([f"{number}.jpg", ";".join(sorted(tags))])
    return [out / "photos", "--tags", out / "tags.csv"]
