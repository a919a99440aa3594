"""What each ingredient of the dino recipe adds to the masks' mIoU.

    ipm-wsss run DATA --out RUN --keep-cache
    python benchmarks/ingredients.py DATA RUN [ROW ...]

Each row fits on all of RUN's stored features, and makes masks for the scored images only.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.evaluation.truth import masks_in
from ipm_wsss.pipeline.plan import Choices, plan
from ipm_wsss.pipeline.scoring import score_stage
from ipm_wsss.pipeline.stage import run_stage
from ipm_wsss.store.run_folder import open_run

ROWS = {
    "default": Choices(),
    "no-crf": Choices(refiners=["affinity"]),
    "no-affinity": Choices(refiners=["crf"]),
    "no-attention": Choices(options={"model.head.attention_power": 0}),
    "one-pass": Choices(options={"train_cfg.max_epochs": 1}),
    "no-context": Choices(options={"model.head.context": 0}),
    "no-whitening": Choices(options={"model.head.shrinkage": 1e6}),
    "no-fill": Choices(options={"model.head.fill": False}),
    "no-rival": Choices(options={"model.head.rival_margin": float("inf")}),
    "ipm": Choices(recipe="dino-ipm"),
}


def measure(data: Path, run: Path, choices: Choices) -> dict[str, float]:
    everything, truth = read_collection(data), masks_in(data / "SegmentationClass")
    scored = replace(everything, training=[r for r in everything.training if r.id in truth])
    results = {}
    with TemporaryDirectory() as scratch, open_run(Path(scratch)) as stored:
        (stored.path / "features").symlink_to((run / "features").absolute())
        for stage in plan(choices, {"masks"})[1:]:
            stored.begin(stage.name, "", stage.reads)
            images = everything if stage.action == "train" else scored
            run_stage(stage, images, stored, 1, dict(label=stage.name))
            if score := score_stage(stage, stored.path, scored.training, truth, scored.classes):
                results[stage.name] = round(score["mIoU"], 1)
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    args = parser.parse_args()
    for row in args.rows:
        print(row, measure(args.data, args.run, ROWS[row]), flush=True)
