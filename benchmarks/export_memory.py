"""Peak memory of each export, on a run that repeats a set's photos and true masks."""

import argparse
import os
import shutil
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.store.files import RUN_MANIFEST, write_json, write_text
from ipm_wsss.store.listing import LISTING_FILE, listing_text
from ipm_wsss.store.masks import mask_path, read_mask, write_mask
from ipm_wsss.store.run import MASKS, RUN_FORMAT
from ipm_wsss.structures import Collection, Record


def write_run(data: Path, run: Path, images: int) -> None:
    source, records = read_collection(data / "images", data / "tags.csv"), []
    for record in source.training:
        truth = read_mask(mask_path(data / "truth", record.id))
        write_mask(mask_path(run / "originals", record.id), truth)
    (run / MASKS).mkdir()
    for number, record in zip(range(images), cycle(source.training)):
        records.append(Record(f"{number}", record.image, record.tags))
        os.link(mask_path(run / "originals", record.id), mask_path(run / MASKS, f"{number}"))
    write_text(run / LISTING_FILE, listing_text(Collection(run, source.classes, records, [])))
    write_json(run / RUN_MANIFEST, dict(ipm_wsss_run_format=RUN_FORMAT))


def megabytes(*arguments: object) -> float:
    """By the kernel's own peak, which sampling would miss in a command of a second."""
    command = [Path(sys.executable).with_name("ipm-wsss"), *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return usage.ru_maxrss * 1024e-6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with images, tags.csv and truth")
    parser.add_argument("--images", type=int, nargs="+", default=[500, 15000])
    args = parser.parse_args()
    for images in args.images:
        with TemporaryDirectory() as scratch:
            write_run(args.data, run := Path(scratch, "run"), images)
            for kind in ("coco", "yolo", "huggingface", "mmseg"):
                peak = megabytes(
                    "export", run, "--format", kind, "--out", Path(scratch, kind, "out")
                )
                print(f"{images} images, {kind}: {peak:.0f} MB", flush=True)
                shutil.rmtree(Path(scratch, kind))


if __name__ == "__main__":
    main()
