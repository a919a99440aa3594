"""`ipm-wsss table`: runs what one of the paper's tables needs, and sets ours beside its figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from ..datasets.readers import read_collection
from ..datasets.readers.voc import TRUTH
from ..errors import InputError, unknown
from ..evaluation.thresholds import best_threshold
from ..evaluation.truth import masks_in
from ..pipeline.choices import Choices
from ..pipeline.ipm_variant import OURS, PAPERS
from ..pipeline.plan import unused_options
from ..pipeline.run import run
from ..store.run import MASKS, SEEDS, VALIDATION, Run
from . import published
from .ablations import ABLATIONS, ON_REQUEST, ipm_settings

ROWS = {1: [*published.BY_CLASS], 2: [*published.SEEDS_AND_MASKS], 3: [*published.VAL_AND_TEST]}

_Line = Sequence[str | float | None]


class SeedScores(NamedTuple):
    variant: str | None  # of IPM
    fixed: float  # the mIoU at the config's threshold
    best_threshold: float
    best: float


@dataclass(frozen=True)
class Study:
    """Runs that share a folder, so that IPM and every table reuse each base method's classifier."""

    data: Path
    out: Path
    choices: Choices
    nproc: int = 1

    def folder(self, name: str) -> Path:
        return self.out / (f"{name}-seed{self.choices.seed}" if self.choices.seed else name)

    def metrics(self, recipe: str, until: str, name: str = "", **changes: Any) -> dict[str, Any]:
        """Those of a recipe's run, once it is made. `changes` are settings of its `ipm` stage."""
        options = {f"ipm.{key}": value for key, value in changes.items()}
        if (base := recipe.removesuffix("-ipm")) != recipe:
            self.metrics(base, "classifier")
            weights = Run(self.folder(base)).trained("classifier")[1]
            options["ipm.model.classifier_weights"] = str(weights.absolute())
        choices, folder = self._choices(recipe, options), self.folder(name or recipe)
        return run(self.data, folder, choices, until=until, nproc=self.nproc, scored_only=True)

    def ablation(self, row: str) -> SeedScores:
        """One run of a row of Table 4."""
        recipe, changes = "irnet", {}
        if ablation := (ABLATIONS | ON_REQUEST)[row]:
            recipe, changes = "irnet-ipm", ablation.changes
            if ablation.schedule != self.choices.schedule_name:
                other = replace(self, choices=replace(self.choices, schedule=ablation.schedule))
                changes = ipm_settings(other._choices(recipe, {})) | changes
        return self.seed_scores(recipe, f"{recipe}-{row}" if changes else recipe, **changes)

    def seed_scores(self, recipe: str, name: str, **changes: Any) -> SeedScores:
        metrics, made = self.metrics(recipe, SEEDS, name, **changes), Run(self.folder(name))
        truth = masks_in(self.data / TRUTH)
        best = best_threshold(made.folder(SEEDS), truth, made.collection.classes)
        return SeedScores(metrics.get("ipm"), metrics["stages"][SEEDS]["mIoU"], *best)

    def _choices(self, recipe: str, options: Mapping[str, Any]) -> Choices:
        choices = replace(
            self.choices,
            recipe=recipe,
            saliency=(recipe.startswith("eps") and self.choices.saliency) or "",
            options={**self.choices.options, **options},
        )
        spare = unused_options(choices)  # they are for other rows
        kept = {key: value for key, value in choices.options.items() if key not in spare}
        return replace(choices, options=kept)


def table(number: int, study: Study, rows: Sequence[str] = (), seeds: int = 3) -> str:
    """As Markdown. `seeds` is the number of runs in a row of Table 4."""
    known = ROWS.get(number, [*ABLATIONS, *ON_REQUEST])
    for row in rows:
        if row not in known:
            raise unknown("row", row, known)
    rows = rows or ROWS.get(number, [*ABLATIONS])
    every_recipe = (replace(study.choices, recipe=name) for name in published.VAL_AND_TEST)
    if unused := set.intersection(*map(unused_options, every_recipe)):
        raise InputError(f"--cfg-options {min(unused)}: no stage of any row has this setting.")
    _check_truth(study.data, held_out=number in (1, 3))
    makers = {1: _by_class, 2: _seeds_and_masks, 3: _segmenters}
    lines = makers[number](study, rows) if number in makers else _ablation(study, rows, seeds)
    text = _markdown(list(lines))
    return f"{text}\n\n{OURS} is our amendment, not the paper's {PAPERS}." if OURS in text else text


def _by_class(study: Study, recipes: Sequence[str]) -> Iterator[_Line]:
    columns = {}
    for recipe in recipes:
        metrics = study.metrics(recipe, VALIDATION)
        score = metrics["stages"][VALIDATION]
        columns[_label(study, metrics)] = score["IoU"] | {"mIoU": score["mIoU"]}
        columns[f"{recipe}, paper"] = published.BY_CLASS[recipe]
    yield ["IoU on val", *columns]
    for name in next(iter(columns.values())):
        yield [name, *(column.get(name) for column in columns.values())]


def _seeds_and_masks(study: Study, recipes: Sequence[str]) -> Iterator[_Line]:
    yield ["mIoU on train", "Seeds", "Pseudo-masks", "Seeds, paper", "Pseudo-masks, paper"]
    for recipe in recipes:
        metrics = study.metrics(recipe, MASKS)
        ours = (metrics["stages"][name]["mIoU"] for name in (SEEDS, MASKS))
        yield [_label(study, metrics), *ours, *published.SEEDS_AND_MASKS[recipe]]


def _segmenters(study: Study, recipes: Sequence[str]) -> Iterator[_Line]:
    yield ["mIoU", "val", "val, paper", "test, paper"]
    for recipe in recipes:
        metrics = study.metrics(recipe, VALIDATION)
        ours = metrics["stages"][VALIDATION]["mIoU"]
        yield [_label(study, metrics), ours, *published.VAL_AND_TEST[recipe]]


def _ablation(study: Study, rows: Sequence[str], seeds: int) -> Iterator[_Line]:
    yield ["Seeds' mIoU on train", "With", "Each run", "Mean", "At the best thresholds", "Paper"]
    repeats = [replace(study, choices=replace(study.choices, seed=seed)) for seed in range(seeds)]
    for row in rows:
        runs = [repeat.ablation(row) for repeat in repeats]
        each = ", ".join(f"{one.fixed:.1f}" for one in runs)
        means = mean(one.fixed for one in runs), mean(one.best for one in runs)
        yield [row, runs[0].variant, each, *means, published.ABLATION.get(row)]


def _label(study: Study, metrics: Mapping[str, Any]) -> str:
    recipe, whose = metrics["recipe"], "given" if study.choices.saliency else "own"
    saliency = f"{whose} saliency" if recipe.startswith("eps") else None
    remarks = ", ".join(filter(None, (metrics.get("ipm"), saliency)))
    return f"{recipe} ({remarks})" if remarks else recipe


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
