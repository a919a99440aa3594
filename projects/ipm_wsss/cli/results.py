"""The last lines of a run: its stages, its classes, and where everything is."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import some

_CLASSES_LISTED = 40  # metrics.json and the report have them all


def print_results(metrics: dict[str, Any], out: Path) -> None:
    blocks = (_stages(metrics), _classes(metrics), _places(metrics, out), _warnings(metrics))
    for text in filter(None, map("\n".join, blocks)):
        print(f"\n{text}")


def _stages(metrics: dict[str, Any]) -> Iterator[str]:
    yield f"{'stage':<17}  {'seconds':>7}  {'mIoU':>5}"
    for name, stage in metrics["stages"].items():
        scored = f"  {stage['mIoU']:5.1f}  on {stage['images']} images" if "mIoU" in stage else ""
        yield f"{name:<17}  {stage['seconds']:7.0f}{scored}"


def _classes(metrics: dict[str, Any]) -> Iterator[str]:
    """Only the columns that the run can fill."""
    rows = []
    for name, judged in list(metrics["classes"].items())[:_CLASSES_LISTED]:
        row = {"class": name, "verdict": judged["verdict"]}
        if decision := judged.get("sam"):
            row["SAM"] = "used" if decision["used"] else "not used"
        for heading, stage in (("masks' IoU", "masks"), ("segmenter's IoU", "validation")):
            if ious := metrics["stages"].get(stage, {}).get("IoU"):
                row[heading] = "-" if ious[name] is None else f"{ious[name]:.1f}"
        if counts := judged.get("held_out"):
            row["found"] = "{found} of {tagged}".format(**counts)
            row["false alarms"] = "{false_alarms} of {untagged}".format(**counts)
        rows.append(row)
    table = [list(rows[0]), *(list(row.values()) for row in rows)] if rows else []
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()
    if (more := len(metrics["classes"]) - len(rows)) > 0:
        yield f"and {more} more"


def _places(metrics: dict[str, Any], out: Path) -> Iterator[str]:
    yield f"Masks:      {out / 'masks'}"
    if "saliency" in metrics:
        own = metrics["saliency"] == "own"
        yield f"Saliency:   {out / 'saliency' if own else 'the maps that you gave'}"
    if "segmenter" in metrics["stages"]:
        yield f"Segmenter:  {out / 'segmenter'}"
    yield f"Report:     {out / 'report.html'}"
    yield f"Metrics:    {out / 'metrics.json'}"
    if weights := metrics.get("mask_trained_weights"):
        yield f"Trained on masks, so not from tags alone: {', '.join(weights)}"


def _warnings(metrics: dict[str, Any]) -> Iterator[str]:
    """Classes with one cause share a line, and those that failed come last."""
    for verdict, word in (("unsure", "Unsure of"), ("failed", "FAILED:")):
        by_cause: dict[str, list[str]] = {}
        for name, judged in metrics["classes"].items():
            if judged["verdict"] == verdict:
                by_cause.setdefault(f"{judged['reason']} {judged['advice']}", []).append(name)
        for cause, names in by_cause.items():
            yield f"{word} {some(names, _CLASSES_LISTED)}. {cause}"
