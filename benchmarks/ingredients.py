"""What a recipe loses without each of its ingredients, on every data set in a folder.

    python benchmarks/ingredients.py SETS OUT [NAME ...] --no-background dubai-aerial

The sets are those of accuracy.py. A set's rows take turns in one run folder, so they share its
features. Each row is scored on the first masks that its ingredient shapes.
"""

from functools import cache

from sets import DataSet, parser_for, print_row, sets_in

from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.store.run import DRAFTS, MASKS

_CRF = "masks.model.refiners.crf.crf"

# The recipe, the stage that is scored, and the options that take the ingredient away.
ROWS: dict[str, tuple[str, str, dict]] = {
    "crf": ("dino", MASKS, {"masks.model.order": ["decoder"]}),
    "crf-blur": ("dino", MASKS, {f"{_CRF}.smooth": False}),
    "crf-keep": ("dino", MASKS, {f"{_CRF}.keep": None}),
    "specks": ("dino", MASKS, {"masks.model.specks": True}),
    "second-round": ("dino", MASKS, {"masks.model.order": ["crf"]}),
    "instances": ("dino", DRAFTS, {"seeds.model.full_leak": float("inf")}),
    "affinity": ("dino", DRAFTS, {"seeds.model.temperature": 0}),
    "fill": ("dino", DRAFTS, {"model.head.fill": False}),
    "rival": ("dino", DRAFTS, {"model.head.rival_margin": float("inf")}),
    "attention": ("dino", DRAFTS, {"model.head.attention_power": 0}),
    "passes": ("dino", DRAFTS, {"train_cfg.max_epochs": 1}),
    "context": ("dino", DRAFTS, {"prototypes.model.head.context": 0}),
    "whitening": ("dino", DRAFTS, {"model.head.shrinkage": 1e6}),
    "sam-trial": ("dino-sam", MASKS, {"sam.model.least_fit": 0}),
}


def measure(data: DataSet, recipe: str, stage: str, options: dict) -> float:
    metrics = data.run(Choices(recipe=recipe, options=options), until=stage, scored_only=True)
    return data.score(metrics["stages"][stage]["IoU"])


@cache
def whole(data: DataSet, recipe: str, stage: str) -> float:
    return measure(data, recipe, stage, {})


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--rows", nargs="+", default=list(ROWS), choices=ROWS)
    args = parser.parse_args()
    print_row("Set", "Ingredient", "Scored", "With", "Without", "Adds", heading=True)
    for data in sets_in(args):
        # First, while a run that accuracy.py left still holds these results.
        scores = {row: whole(data, *ROWS[row][:2]) for row in args.rows}
        for row, score in scores.items():
            without = measure(data, *ROWS[row])
            figures = (f"{score:.1f}", f"{without:.1f}", f"{score - without:+.2f}")
            print_row(f"`{data.folder.name}`", row, ROWS[row][1], *figures)
