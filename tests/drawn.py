"""A run whose masks are drawn here, for tests that need known objects and no network."""

import json
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

from ipm_wsss.cli.main import main
from ipm_wsss.importing import read_given
from ipm_wsss.store.files import digest_of_file, write_json, write_text
from ipm_wsss.store.listing import LISTING_FILE, listing_text, read_listing
from ipm_wsss.store.masks import mask_path, write_mask
from ipm_wsss.structures import Collection, Record

SIZE = (90, 120)
# Names that YAML, a spreadsheet or Python's quoting would take for something else.
CLASSES = ("background", "no", "1e3", "=it's: é")
NAMES = ("a/0", "a/images/1", "test 2", "=3", *(f"more/{number}" for number in range(4, 10)))


def scene(number):
    """A ring of class 1, a box of class 2 and a slanting line of class 3."""
    picture = Image.new("L", SIZE[::-1])
    draw = ImageDraw.Draw(picture)
    draw.ellipse((5 + number, 5, 60 + number, 55), outline=1, width=18)
    draw.rectangle((80, 10 + number, 109, 39 + number), fill=2)
    draw.line((10, 85, 110, 60 + number), fill=3, width=2)
    return np.array(picture)


def write_run(root, has_background=True):
    """`root` gets `photos` and `run`. Without a background, class 3 fills the rest."""
    run, records = root / "run", []
    for number, name in enumerate(NAMES):
        mask, photo = scene(number), root / "photos" / f"{name}.jpg"
        write_mask(mask_path(run / "masks", name), np.where(mask | has_background, mask, 3))
        photo.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(mask * 60).convert("RGB").save(photo)
        records.append(Record(name, photo, (1, 2, 3)))
    collection = Collection(root / "photos", CLASSES, records, [], has_background=has_background)
    digests = {record.id: digest_of_file(record.image) for record in records}
    write_text(run / LISTING_FILE, listing_text(collection, digests))
    write_json(run / "run.json", dict(ipm_wsss_run_format=2))
    return run


def export(source, kind, out, *options):
    return main(["export", str(source), "--format", kind, "--out", str(out), *options])


def exported_coco(source, out, *options):
    assert export(source, "coco", out, *options) == 0
    return json.loads(out.read_text())


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


def corrections_in(path, run):
    """What `run --corrections PATH` would mark, by id; and its notes as one text."""
    collection, digests = read_listing(run / LISTING_FILE)
    collection = replace(collection, image_folder=run.parent / "photos")
    given = read_given(path, run, collection, dict.fromkeys(NAMES, SIZE), digests)
    marks = {name: np.array(Image.open(BytesIO(png))) for name, png in given.marks.items()}
    return marks, "\n".join(given.notes)
