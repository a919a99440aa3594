"""`ipm-wsss table`: runs what one of the paper's tables needs, and sets ours beside its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any

from ..datasets.readers import read_collection
from ..datasets.readers.voc import TRUTH
from ..errors import InputError, unknown
from ..evaluation.thresholds import best_threshold
from ..evaluation.truth import masks_in
from ..pipeline.choices import Choices
from ..pipeline.plan import unused_options
from ..pipeline.run import run
from ..store.run import MASKS, SEEDS, VALIDATION, Run
from . import published

_NO_DIVERSITY = {"model.branch_head.loss_div.loss_weight": 0}
ABLATIONS: dict[str, dict[str, Any] | None] = {
    "classical": None,
    "one-branch": {"model.neck.branches": 1},
    "two-branches": _NO_DIVERSITY,
    "full": {},
    "no-noise": {"model.neck.noise": False},
    "literal": {
        "model.neck.input_gain": None,
        "model.branch_head.confident": None,
        "model.branch_head.initial_logit": -2,
    },
}
ROWS = {1: [*published.BY_CLASS], 2: [*published.SEEDS_AND_MASKS], 3: [*published.VAL_AND_TEST]}

_Line = Sequence[str | float | None]


@dataclass(frozen=True)
class Study:
    """Runs that share a folder, so that IPM and every table reuse each base method's classifier."""

    data: Path
    out: Path
    choices: Choices
    nproc: int = 1

    def folder(self, name: str) -> Path:
        return self.out / (f"{name}-seed{self.choices.seed}" if self.choices.seed else name)

    def stages(self, recipe: str, until: str, name: str = "", **changes: Any) -> dict[str, Any]:
        """The metrics of a recipe's stages. `changes` are settings of its `ipm` stage."""
        options = {f"ipm.{key}": value for key, value in changes.items()}
        if (base := recipe.removesuffix("-ipm")) != recipe:
            self.stages(base, "classifier")
            weights = Run(self.folder(base)).trained("classifier")[1]
            options["ipm.model.classifier_weights"] = str(weights.absolute())
        choices = replace(
            self.choices,
            recipe=recipe,
            saliency=(base == "eps" and self.choices.saliency) or "",
            options={**self.choices.options, **options},
        )
        spare = unused_options(choices)  # they are for other rows
        choices = replace(
            choices, options={k: v for k, v in choices.options.items() if k not in spare}
        )
        folder = self.folder(name or recipe)
        metrics = run(self.data, folder, choices, until=until, nproc=self.nproc, scored_only=True)
        return metrics["stages"]


def table(number: int, study: Study, rows: Sequence[str] = (), seeds: int = 3) -> str:
    """As Markdown. `seeds` is the number of runs in a row of Table 4."""
    known = ROWS.get(number, [*ABLATIONS])
    for row in rows:
        if row not in known:
            raise unknown("row", row, known)
    rows = rows or known
    every_recipe = (replace(study.choices, recipe=name) for name in published.VAL_AND_TEST)
    if unused := set.intersection(*map(unused_options, every_recipe)):
        raise InputError(f"--cfg-options {min(unused)}: no stage of any row has this setting.")
    _check_truth(study.data, held_out=number in (1, 3))
    makers = {1: _by_class, 2: _seeds_and_masks, 3: _segmenters}
    lines = makers[number](study, rows) if number in makers else _ablation(study, rows, seeds)
    return _markdown(list(lines))


def _by_class(study: Study, recipes: Sequence[str]) -> Iterator[_Line]:
    columns = {}
    for recipe in recipes:
        score = study.stages(recipe, VALIDATION)[VALIDATION]
        columns[recipe] = score["IoU"] | {"mIoU": score["mIoU"]}
        columns[f"{recipe}, paper"] = published.BY_CLASS[recipe]
    yield ["IoU on val", *columns]
    for name in columns[recipes[0]]:
        yield [name, *(column.get(name) for column in columns.values())]


def _seeds_and_masks(study: Study, recipes: Sequence[str]) -> Iterator[_Line]:
    yield ["mIoU on train", "Seeds", "Pseudo-masks", "Seeds, paper", "Pseudo-masks, paper"]
    for recipe in recipes:
        stages = study.stages(recipe, MASKS)
        ours = (stages[name]["mIoU"] for name in (SEEDS, MASKS))
        yield [_label(study, recipe), *ours, *published.SEEDS_AND_MASKS[recipe]]


def _segmenters(study: Study, recipes: Sequence[str]) -> Iterator[_Line]:
    yield ["mIoU", "val", "val, paper", "test, paper"]
    for recipe in recipes:
        ours = study.stages(recipe, VALIDATION)[VALIDATION]["mIoU"]
        yield [_label(study, recipe), ours, *published.VAL_AND_TEST[recipe]]


def _ablation(study: Study, rows: Sequence[str], seeds: int) -> Iterator[_Line]:
    yield ["Seeds' mIoU on train", "Each run", "Mean", "Mean at the best thresholds", "Paper"]
    truth, classes = masks_in(study.data / TRUTH), read_collection(study.data).classes
    for row in rows:
        changes, fixed, best = ABLATIONS[row], [], []
        recipe = "irnet" if changes is None else "irnet-ipm"
        name = f"{recipe}-{row}" if changes else recipe
        for seed in range(seeds):
            repeat = replace(study, choices=replace(study.choices, seed=seed))
            fixed.append(repeat.stages(recipe, SEEDS, name, **(changes or {}))[SEEDS]["mIoU"])
            best.append(best_threshold(Run(repeat.folder(name)).folder(SEEDS), truth, classes)[1])
        each = ", ".join(f"{score:.1f}" for score in fixed)
        yield [row, each, mean(fixed), mean(best), published.ABLATION.get(row)]


def _label(study: Study, recipe: str) -> str:
    whose = "given" if study.choices.saliency else "own"
    return f"{recipe} ({whose} saliency)" if recipe.startswith("eps") else recipe


def _check_truth(data: Path, held_out: bool) -> None:
    collection = read_collection(data)
    records = collection.held_out if held_out else collection.training
    if not {record.id for record in records} & masks_in(data / TRUTH).keys():
        which = "held-out" if held_out else "training"
        raise InputError(
            f"This table scores {which} images, and {data / TRUTH} has no mask of one."
        )


def _markdown(lines: Sequence[_Line]) -> str:
    cells = [
        [f"{cell:.1f}" if isinstance(cell, float) else (cell or "-") for cell in line]
        for line in lines
    ]
    cells = [[cell.replace("|", "\\|") for cell in line] for line in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in cells)
