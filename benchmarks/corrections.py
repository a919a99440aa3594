"""What a few corrections gain on the other images, for every data set in a folder.

    python benchmarks/corrections.py SETS OUT [NAME ...] --no-background dubai-aerial

The sets are those of accuracy.py, and corrections are made from their true masks. A trial is a
number of whole masks, for the `suggested` images or `random` tagged ones, or of `clicks`: one in
each suggested image, at the middle of its thickest error. Only uncorrected images are scored.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from sets import DataSet, parser_for, print_row, sets_in

from ipm_wsss.engine.config import parse_options
from ipm_wsss.evaluation.confidence import evidence_in
from ipm_wsss.evaluation.iou import Counts, count_pixels, summarise
from ipm_wsss.lessons.suggestions import worth_correcting
from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.store.images import Pixels
from ipm_wsss.store.masks import mask_path, read_mask, write_mask
from ipm_wsss.store.run import CORRECTIONS, MASKS, Run
from ipm_wsss.structures import IGNORE

TRIALS = [f"{count}-{kind}" for kind in ("suggested", "random") for count in (5, 10, 50)]
TRIALS.append("30-clicks")


def click(mask: Pixels, truth: Pixels) -> Pixels:
    depths = np.zeros(mask.shape, np.float32)
    for value in np.setdiff1d(truth, IGNORE):
        wrong = np.pad((truth == value) & (mask != value), 1).astype(np.uint8)
        depths += cv2.distanceTransform(wrong, cv2.DIST_L2, 3)[1:-1, 1:-1]
    marks = np.full_like(mask, IGNORE)
    marks.flat[depths.argmax()] = truth.flat[depths.argmax()]
    return marks


def measure(data: DataSet, choices: Choices, trials: list[str]) -> Iterator[float]:
    """The score without corrections, and then each trial's gain."""

    def counts(corrections: Path | None = None) -> dict[str, Counts]:
        shutil.rmtree(data.out / CORRECTIONS, ignore_errors=True)
        data.run(choices, until=MASKS, scored_only=bool(corrections), corrections=corrections)
        run, known = Run(data.out), not data.no_background
        ids = (record.id for record in run.collection.training if record.id in data.true_masks)
        size = len(run.collection.classes)
        return {n: count_pixels(run.mask(n), data.true_masks[n], size, known) for n in ids}

    def score(found: dict[str, Counts], corrected: list[str]) -> float:
        others = [own for name, own in found.items() if name not in corrected]
        return data.score(summarise(others, run.collection.classes)["IoU"])

    def truth(name: str) -> Pixels:
        mask = read_mask(data.true_masks[name])
        return np.where(mask == 0, IGNORE, mask) if data.no_background else mask

    before, run, most = counts(), Run(data.out), max(int(t.split("-")[0]) for t in trials)
    evidence = [e for e in evidence_in(run, True, {}) if e.record.tags and e.record.id in before]
    suggested = [record.id for record in worth_correcting(evidence, (), most)]
    shuffled = np.random.default_rng(0).permutation([each.record.id for each in evidence]).tolist()
    clicks = {name: click(run.mask(name), truth(name)) for name in suggested}
    yield score(before, [])
    for count, kind in (trial.split("-") for trial in trials):
        names = (shuffled if kind == "random" else suggested)[: int(count)]
        with TemporaryDirectory() as folder:
            for name in names:
                marks = clicks[name] if kind == "clicks" else truth(name)
                write_mask(mask_path(Path(folder), name), marks)
            yield score(counts(Path(folder)), names) - score(before, names)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--trials", nargs="+", default=TRIALS, metavar="COUNT-KIND")
    parser.add_argument("--cfg-options", nargs="+", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    choices = Choices(options=parse_options(args.cfg_options))
    print_row("Set", "None", *args.trials, heading=True)
    for data in sets_in(args):
        plain, *gains = measure(data, choices, args.trials)
        print_row(f"`{data.folder.name}`", f"{plain:.1f}", *(f"{gain:+.1f}" for gain in gains))
