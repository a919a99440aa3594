"""How soon the report and the review open in Chromium, on a made-up run of any size."""

import argparse
import os
import random
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from ipm_wsss.datasets.shapes import write_shapes
from ipm_wsss.report.page import report_html
from ipm_wsss.report.results import Results
from ipm_wsss.store.files import write_json, write_text
from ipm_wsss.store.listing import LISTING_FILE, listing_text
from ipm_wsss.store.run import MASKS, METRICS_FILE, REPORT_FILE, SUSPECTS_FILE, Run
from ipm_wsss.structures import Collection, Record

_SCENES, _SIDE, _CLASSES, _REPEATS = 50, 500, 20, 5
_PICTURES_IN_VIEW_ARE_LOADED = """() => {
  const seen = [...document.querySelectorAll("main img")].filter(
    (img) => img.checkVisibility() && img.getBoundingClientRect().top < innerHeight);
  return seen.length > 0 && seen.every((img) => img.complete && img.naturalWidth > 0);
}"""


def write_run(out: Path, images: int) -> Path:
    """Its photos and masks are links to a few generated ones. Tags and confidences are random."""
    scenes, run, draw = out / "scenes", out / "run", random.Random(0)
    write_shapes(scenes, train=_SCENES, val=0, side=_SIDE)
    photos = sorted((scenes / "JPEGImages").iterdir())
    (run / MASKS).mkdir(parents=True)
    records, rows = [], ["image,confidence,reasons"]
    for number in range(images):
        name, photo = f"photo_{number:06}", photos[number % _SCENES]
        os.link(scenes / f"SegmentationClass/{photo.stem}.png", run / MASKS / f"{name}.png")
        records.append(Record(name, photo, tuple(sorted(draw.sample(range(1, _CLASSES + 1), 2)))))
        rows.append(f"{name}.jpg,{number / images:.3f},{'low confidence' * (number < images / 5)}")
    classes = ("background", *(f"class_{n}" for n in range(_CLASSES)))
    write_text(run / LISTING_FILE, listing_text(Collection(scenes, classes, records, [])))
    write_text(run / SUSPECTS_FILE, suspects := "\n".join(rows))
    write_json(run / METRICS_FILE, dict(recipe="dino", stages={MASKS: dict(seconds=0)}))
    write_text(run / REPORT_FILE, report_html(Results(Run(run), suspects)))
    return run


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def opening(browser: Browser, address: str) -> float:
    """In a new tab with an empty cache."""
    with browser.new_page(viewport=dict(width=1360, height=850)) as page:
        asking = seconds_of(lambda: page.goto(address, wait_until="commit"))
        return asking + seconds_of(lambda: page.wait_for_function(_PICTURES_IN_VIEW_ARE_LOADED))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--images", type=int, default=15_000)
    args = parser.parse_args()
    run = write_run(args.out.absolute(), args.images)
    print(f"{REPORT_FILE}: {(run / REPORT_FILE).stat().st_size / 1e6:.1f} MB")
    started = time.perf_counter()
    with subprocess.Popen(["ipm-wsss", "review", run], stdout=subprocess.PIPE, text=True) as server:
        try:
            pages = dict(report=(run / REPORT_FILE).as_uri())
            pages["review"] = server.stdout.readline().split()[1]
            print(f"review, until it prints its address: {time.perf_counter() - started:.2f} s")
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                for name, address in pages.items():
                    for tab in ("summary", "images"):
                        times = [opening(browser, f"{address}#{tab}") for _ in range(_REPEATS)]
                        spread = f"{min(times):.2f} to {max(times):.2f}"
                        print(f"{name}, {tab}: {median(times):.2f} s ({spread})", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
