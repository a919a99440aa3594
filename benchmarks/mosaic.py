"""Scores `predict` on a mosaic of held-out photos against the same photos one by one.

    python benchmarks/mosaic.py VOC_FOLDER RUN OUT

It then times `predict` on a mosaic of 100 megapixels.
"""

import sys
from itertools import cycle, product
from pathlib import Path

import numpy as np
from PIL import Image
from process import measure

from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.datasets.readers.voc import TRUTH
from ipm_wsss.evaluation.folders import score_folders
from ipm_wsss.store.masks import mask_path, read_mask, write_mask
from ipm_wsss.structures import IGNORE, Record

CELL = 500


def mosaic(records: list[Record], cells: int) -> tuple[Image.Image, np.ndarray]:
    """Each photo keeps its size. What it leaves of its cell is grey, and is not scored."""
    photo = Image.new("RGB", (cells * CELL,) * 2, "grey")
    truth = np.full(photo.size, IGNORE, np.uint8)
    for (top, left), record in zip(product(range(0, len(truth), CELL), repeat=2), cycle(records)):
        photo.paste(Image.open(record.image), (left, top))
        mask = read_mask(mask_path(data / TRUTH, record.id))
        truth[top : top + mask.shape[0], left : left + mask.shape[1]] = mask
    return photo, truth


if __name__ == "__main__":
    data, run, out = map(Path, sys.argv[1:])
    collection = read_collection(data)
    chosen = collection.held_out[:36]
    photo, truth = mosaic(chosen, 6)
    write_mask(out / "truth/mosaic.png", truth)
    photo.save(out / "mosaic.jpg", quality=95)
    trials = {
        "one by one": ([record.image for record in chosen], data / TRUTH),
        "--tile 500": ([out / "mosaic.jpg", "--tile", CELL], out / "truth"),
        "the tool's choice": ([out / "mosaic.jpg"], out / "truth"),
    }
    for number, (name, (arguments, truths)) in enumerate(trials.items()):
        usage = measure("ipm-wsss", "predict", run, *arguments, "--out", out / str(number))
        score = score_folders(out / str(number), truths, collection.classes)
        print(f"{name}: {score['mIoU']:.1f} mIoU, {usage}", flush=True)

    mosaic(collection.held_out, 20)[0].save(out / "huge.jpg")
    usage = measure(
        "ipm-wsss", "predict", run, out / "huge.jpg", "--tile", CELL, "--out", out / "huge"
    )
    print(f"100 megapixels: {usage}")
