"""How a run's classes stand, the weakest first, and what that comes to in plain words."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..errors import some
from ..store.run import MASKS, SEGMENTER, VALIDATION
from .results import Results

_VERDICTS = ("failed", "unsure", "trusted")
_OF_ONE_CLASS = dict(
    failed="The run failed to learn {}.",
    unsure="The masks of {} need a closer look.",
    trusted="The masks of {} can be trusted.",
)


def weakest_first(results: Results) -> list[dict[str, Any]]:
    """By verdict, then by IoU where there are true masks, then by the masks' confidence."""
    classes, judged = results.collection.classes, results.metrics.get("classes", {})
    confidences: list[list[float]] = [[] for _ in classes]
    for record in results.ranked:
        if (confidence := results.suspicion(record).confidence) is not None:
            for tag in record.tags:
                confidences[tag].append(confidence)
    ious = results.stages.get(MASKS, {}).get("IoU", {})
    rows = [
        dict(
            judged.get(name, {}),
            value=value,
            iou=ious.get(name),
            confidence=fmean(confidences[value]) if confidences[value] else None,
        )
        for value, name in enumerate(classes)
        if value
    ]

    def strength(row: dict[str, Any]) -> list[float]:
        verdict = _VERDICTS.index(row["verdict"]) if "verdict" in row else None
        return [float("inf") if n is None else n for n in (verdict, row["iou"], row["confidence"])]

    return sorted(rows, key=strength)


def verdict(results: Results, standings: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """A headline, its tone, and the sentences that back it."""
    classes = results.collection.classes
    failed, unsure, trusted = (
        [classes[row["value"]] for row in standings if row.get("verdict") == kind]
        for kind in _VERDICTS
    )
    count, judged = len(results.ranked), len(failed + unsure + trusted)
    suspects = sum(bool(results.suspicion(record).reasons) for record in results.ranked)
    doubts = f"{suspects:,} of {count:,} masks {'is' if suspects == 1 else 'are'} suspect."
    if judged:
        tone = "failed" if failed else "unsure" if unsure else "trusted"
        headline = f"{len(trusted)} of {judged} classes can be trusted."
        groups = dict(Failed=failed, Unsure=unsure)
        lines = [f"{word}: {some(names)}." for word, names in groups.items() if names]
        if judged == 1:
            headline, lines = _OF_ONE_CLASS[tone].format(*failed, *unsure, *trusted), []
        lines += [doubts] * bool(results.suspicions)
    else:
        tone, headline = "unjudged", doubts if results.suspicions else "No mask was judged."
        measure = "IoU" if "IoU" in results.stages.get(MASKS, {}) else "confidence"
        lines = [f"The classes were not judged, so they are ordered by their masks' {measure}."]
    return dict(tone=tone, headline=headline, lines=lines + _facts(results))


def _facts(results: Results) -> list[str]:
    sentences = {
        MASKS: "The masks score {mIoU:.1f} {} against {images:,} true masks.",
        VALIDATION: "The segmenter scores {mIoU:.1f} {} on {images:,} held-out images.",
    }
    scored = {name: stage for name, stage in results.stages.items() if "mIoU" in stage}
    unit = "mIoU, background included," if results.collection.has_background else "mIoU"
    lines = [text.format(unit, **scored[n]) for n, text in sentences.items() if n in scored]
    lines = lines or ["There are no true masks to score against, so look before you rely on these."]
    if MASKS in scored and results.last.corrections.keys() & results.last.true_masks.keys():
        lines[0] += " Corrected masks count too."
    if SEGMENTER not in results.stages:
        lines.append("No segmenter has learnt from these masks yet. “ipm-wsss run” trains one.")
    if weights := results.metrics.get("mask_trained_weights"):
        lines.append(
            f"This run used weights that were trained on masks ({', '.join(weights)}), so its "
            "results do not come from tags alone."
        )
    return lines
