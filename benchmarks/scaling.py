"""Time and memory of a default run on many cropped and mirrored copies of a data set.

python benchmarks/scaling.py DATA OUT COPIES
"""

import csv
import random
import sys
from pathlib import Path

from PIL import Image, ImageOps
from process import measure

from ipm_wsss.datasets.readers import read_collection


def write_copies(data: Path, out: Path, copies: int) -> None:
    source, draw = read_collection(data), random.Random(0)
    (out / "photos").mkdir(parents=True)
    with (out / "tags.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["image", "tags"])
        for number, record in enumerate(source.training):
            photo = Image.open(record.image).convert("RGB")
            for copy in range(copies):
                left, top, right, bottom = (draw.uniform(0, 0.05) * s for s in photo.size * 2)
                view = photo.crop((left, top, photo.width - right, photo.height - bottom))
                name = f"{number}-{copy}.jpg"
                (ImageOps.mirror(view) if copy % 2 else view).save(out / "photos" / name)
                table.writerow([name, ";".join(source.classes[tag] for tag in record.tags)])


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    write_copies(Path(sys.argv[1]), folder, int(sys.argv[3]))
    data = [folder / "photos", "--tags", folder / "tags.csv"]
    print("check", measure(["ipm-wsss", "check", *data], quiet=True), flush=True)
    print("run", measure(["ipm-wsss", "run", *data, "--out", folder / "run"]))
