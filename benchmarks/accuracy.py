"""Scores a recipe's masks and segmenter on every data set in a folder, as a Markdown table.

    python benchmarks/accuracy.py SETS OUT [NAME ...] --no-background dubai-aerial

A set is a VOC folder, or has `images`, `tags.csv` and `truth`. Each keeps its run in OUT with the
features, so a second try, such as with other --cfg-options, repeats only what that changes.
"""

from typing import Any

from sets import DataSet, parser_for, print_row, sets_in

from ipm_wsss.engine.config import parse_options
from ipm_wsss.pipeline.choices import Choices

HEADINGS = ("Set", "Seeds", "Drafts", "Masks", "Segmenter", "Found", "False alarms")
HEADINGS += ("Trusted", "Unsure", "Failed", "Seconds")


def row(data: DataSet, metrics: dict[str, Any]) -> list[str]:
    def score(stage: str) -> str:
        ious = metrics["stages"].get(stage, {}).get("IoU")
        return f"{data.score(ious):.1f}" if ious else ""

    def share(part: str, whole: str) -> str:
        counts = [each["held_out"] for each in metrics["classes"].values() if "held_out" in each]
        total = sum(c[whole] for c in counts)
        return f"{sum(c[part] for c in counts) / total:.0%}" if total else ""

    def judged(verdict: str) -> str:
        ious = metrics["stages"]["masks"]["IoU"]
        own = [ious[n] or 0 for n, each in metrics["classes"].items() if each["verdict"] == verdict]
        return f"{len(own)} ({min(own):.0f} to {max(own):.0f})" if own else "0"

    return [
        f"`{data.folder.name}`",
        *map(score, ("seeds", "drafts", "masks", "validation")),
        share("found", "tagged"),
        share("false_alarms", "untagged"),
        *map(judged, ("trusted", "unsure", "failed")),
        f"{sum(stage['seconds'] for stage in metrics['stages'].values()):.0f}",
    ]


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--recipe", default="dino")
    parser.add_argument("--cfg-options", nargs="+", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    print_row(*HEADINGS, heading=True)
    for data in sets_in(args):
        choices = Choices(recipe=args.recipe, options=parse_options(args.cfg_options))
        print_row(*row(data, data.run(choices)))
