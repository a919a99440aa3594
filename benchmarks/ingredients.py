"""What each ingredient of the dino recipe adds to the masks' mIoU.

    python benchmarks/ingredients.py DATA RUN [ROW ...]

The rows take turns in the run folder RUN, so they share its features. Each fits on all images,
and makes masks for the scored ones only.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.run import run

ROWS = {
    "default": Choices(),
    "no-crf": Choices(refiners=["decoder"]),
    "no-instances": Choices(options={"model.full_leak": float("inf")}),
    "no-affinity": Choices(options={"instances.model.temperature": 0}),
    "no-attention": Choices(options={"model.head.attention_power": 0}),
    "one-pass": Choices(options={"train_cfg.max_epochs": 1}),
    "no-context": Choices(options={"prototypes.model.head.context": 0}),
    "no-whitening": Choices(options={"model.head.shrinkage": 1e6}),
    "no-fill": Choices(options={"model.head.fill": False}),
    "no-rival": Choices(options={"model.head.rival_margin": float("inf")}),
    "ipm": Choices(recipe="dino-ipm"),
}


def measure(data: Path, out: Path, choices: Choices) -> dict[str, float]:
    choices = replace(choices, recipe=choices.recipe_name)  # or the run would recall the last row's
    stages = run(data, out, choices, until="masks", keep_cache=True, scored_only=True)["stages"]
    return {name: round(stage["mIoU"], 1) for name, stage in stages.items() if "mIoU" in stage}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    args = parser.parse_args()
    for row in args.rows:
        print(row, measure(args.data, args.run, ROWS[row]), flush=True)
