"""Scores a recipe's masks and segmenter on every data set in a folder, as a Markdown table.

    python benchmarks/accuracy.py SETS OUT [NAME ...] --no-background dubai-aerial

A set is a VOC folder, or has `images`, `tags.csv` and `truth`. Each keeps its run in OUT with the
features, so a second try, such as with other --cfg-options, repeats only what that changes.
"""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any

from ipm_wsss.engine.config import parse_options
from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.run import run
from ipm_wsss.structures import BACKGROUND

HEADINGS = ("Set", "Seeds", "Drafts", "Masks", "Segmenter", "Found", "False alarms")
HEADINGS += ("Trusted", "Unsure", "Failed", "Seconds")


def measure(data: Path, out: Path, args: argparse.Namespace) -> dict[str, Any]:
    choices = dict(recipe=args.recipe, options=parse_options(args.cfg_options))
    choices["no_background"] = data.name in args.no_background
    if (data / "tags.csv").exists():
        choices |= dict(tags=data / "tags.csv", truth=data / "truth", val=0.2)
        data = data / "images"
    return run(data, out, Choices(**choices), keep_cache=True)


def row(name: str, metrics: dict[str, Any], is_voc: bool) -> list[str]:
    """VOC's mIoU counts the background, as is usual there. Elsewhere that would flatter."""

    def score(stage: str) -> str:
        ious = metrics["stages"].get(stage, {}).get("IoU", {})
        counted = [v for n, v in ious.items() if v is not None and (is_voc or n != BACKGROUND)]
        return f"{mean(counted):.1f}" if counted else ""

    def share(part: str, whole: str) -> str:
        counts = [each["held_out"] for each in metrics["classes"].values() if "held_out" in each]
        return f"{sum(c[part] for c in counts) / max(1, sum(c[whole] for c in counts)):.0%}"

    def judged(verdict: str) -> str:
        ious = metrics["stages"]["masks"]["IoU"]
        own = [ious[n] or 0 for n, each in metrics["classes"].items() if each["verdict"] == verdict]
        return f"{len(own)} ({min(own):.0f} to {max(own):.0f})" if own else "0"

    return [
        f"`{name}`",
        *map(score, ("seeds", "drafts", "masks", "validation")),
        share("found", "tagged"),
        share("false_alarms", "untagged"),
        *map(judged, ("trusted", "unsure", "failed")),
        f"{sum(stage['seconds'] for stage in metrics['stages'].values()):.0f}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", help="all by default")
    parser.add_argument("--recipe", default="dino")
    parser.add_argument("--no-background", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--cfg-options", nargs="+", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    for name in args.names or sorted(path.name for path in args.sets.iterdir() if path.is_dir()):
        metrics = measure(args.sets / name, args.out / name, args)
        is_voc = not (args.sets / name / "tags.csv").exists()
        print(f"| {' | '.join(row(name, metrics, is_voc))} |", flush=True)
