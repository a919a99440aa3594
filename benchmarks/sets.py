"""The data sets of the accuracy benchmarks. A set is a VOC folder, or has `images`, `tags.csv`
and `truth`."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import Any

from ipm_wsss.datasets.readers.voc import TRUTH
from ipm_wsss.evaluation.truth import masks_in
from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.run import run
from ipm_wsss.structures import BACKGROUND


@dataclass(frozen=True)
class DataSet:
    folder: Path
    out: Path  # its run, which keeps the features
    no_background: bool

    @property
    def is_voc(self) -> bool:
        return not (self.folder / "tags.csv").exists()

    @cached_property
    def true_masks(self) -> dict[str, Path]:
        return masks_in(self.folder / (TRUTH if self.is_voc else "truth"))

    def run(self, choices: Choices, **arguments: Any) -> dict[str, Any]:
        # The recipe is named, or the run would recall the last one.
        choices = replace(choices, recipe=choices.recipe_name, no_background=self.no_background)
        if self.is_voc:
            return run(self.folder, self.out, choices, keep_cache=True, **arguments)
        own: dict = dict(tags=self.folder / "tags.csv", truth=self.folder / "truth", val=0.2)
        choices = replace(choices, **own)
        return run(self.folder / "images", self.out, choices, keep_cache=True, **arguments)

    def score(self, ious: Mapping[str, float | None]) -> float:
        """VOC's mIoU counts the background, as is usual there. Elsewhere that would flatter."""
        counted = (iou for name, iou in ious.items() if self.is_voc or name != BACKGROUND)
        return mean(iou for iou in counted if iou is not None)


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("sets", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", help="all by default")
    parser.add_argument("--no-background", nargs="+", default=[], metavar="NAME")
    return parser


def sets_in(args: argparse.Namespace) -> list[DataSet]:
    names = args.names or sorted(path.name for path in args.sets.iterdir() if path.is_dir())
    return [DataSet(args.sets / n, args.out / n, n in args.no_background) for n in names]


def print_row(*cells: str, heading: bool = False) -> None:
    print(f"| {' | '.join(cells)} |" + f"\n{'|---' * len(cells)}|" * heading, flush=True)
