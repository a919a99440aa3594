"""A run's own judgement of each class: can its masks be trusted? It reads no true mask."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .confidence import Evidence
from .held_out import Recall

TRUSTED, UNSURE, FAILED = "trusted", "unsure", "failed"

_FEW = 10  # images, with a tag or without it
_FEW_HELD_OUT = 5
_ERRATIC, _STEADY = 0.25, 0.5  # the masks' mean overlap with the round before
_LEAKY = 0.15
_DISAGREEING = 0.15
_TINY = 0.005  # of an image: about two patches

_CORRECT = "Correct a few of its masks with `ipm-wsss review`, and check its tags."
_LOOK = "Look at its masks in the report before you use them."
_TILE = "It is small in its images: try --tile with half their side."

Finding = tuple[str, str, str]  # verdict, reason, advice


def judge_classes(
    evidence: Sequence[Evidence],
    classes: Sequence[str],
    recalls: Mapping[str, Recall],
    relearnt: Mapping[int, float],
) -> dict[str, dict[str, Any]]:
    """What `metrics.json` has under `classes`. A class that no image is tagged with is left out."""
    measures = defaultdict[int, dict[str, list]](lambda: defaultdict(list))
    for each in evidence:
        columns = dict(each.clues, areas=each.areas, overlaps=each.overlaps)
        for name in columns.keys() & {"areas", "overlaps", "leak", "agreement"}:
            for tag, value in zip(each.record.tags, columns[name], strict=True):
                measures[tag][name].append(value)
    checked = all(each.chances is not None for each in evidence)
    verdicts: dict[str, dict[str, Any]] = {}
    for tag, own in sorted(measures.items()):
        recall = recalls.get(classes[tag])
        of_masks = _of_masks(own, len(evidence), checked)
        findings = [_of_lessons(relearnt[tag])] if tag in relearnt else [*of_masks]
        findings += _of_segmenter(recall)
        steady = (TRUSTED, "Its masks hardly change from one round to the next.", "")
        verdict, reason, advice = min(findings, key=lambda f: f[0] != FAILED, default=steady)
        if verdict != TRUSTED and 0 < np.median(own["areas"]) < _TINY:
            advice += f" {_TILE}"
        verdicts[classes[tag]] = dict(verdict=verdict, reason=reason, advice=advice)
        verdicts[classes[tag]] |= dict(held_out=recall) if recall else {}
    return verdicts


def _of_masks(own: Mapping[str, list], images: int, checked: bool) -> Iterator[Finding]:
    """The likeliest cause first."""
    tagged, empty = len(own["areas"]), own["areas"].count(0)
    if 2 * empty > tagged:
        yield FAILED, f"{empty} of its {tagged} images have no pixel of it.", _CORRECT
    if (overlap := np.mean(own["overlaps"])) < _STEADY:
        reason = f"Its masks overlap those of the round before by only {overlap:.0%}."
        yield (FAILED, reason, _CORRECT) if overlap < _ERRATIC else (UNSURE, reason, _LOOK)
    if images - tagged < _FEW:
        reason = "Too few images lack the tag, so its masks may be of its surroundings."
        yield UNSURE, reason, "Add images of the same surroundings without it."
    if tagged < _FEW:
        yield UNSURE, "Too few images have the tag to check its masks.", "Add images of it."
    if "leak" in own and own["leak"][0] >= _LEAKY:
        reason = "What stands out in its images is also in those without the tag."
        yield UNSURE, f"{reason} Its masks may hold only a part of it.", _LOOK
    if "agreement" in own and np.mean(own["agreement"]) < _DISAGREEING:
        yield UNSURE, "The two sources of its seeds point at different places.", _LOOK
    if not checked:
        yield UNSURE, "This recipe has no second source to check its seeds by.", _LOOK


def _of_lessons(iou: float) -> Finding:
    reason = f"It was learnt anew from the corrected masks, and overlaps those by {iou:.0%}."
    return UNSURE, reason, "Look at its masks, and correct more of them if they are poor."


def _of_segmenter(recall: Recall | None) -> Iterator[Finding]:
    if not recall:
        return
    found, tagged = recall["found"], recall["tagged"]
    if tagged >= _FEW_HELD_OUT and 2 * found < tagged:
        reason = f"The segmenter finds it in only {found} of {tagged} held-out images."
        yield FAILED if 4 * found < tagged else UNSURE, reason, f"Add images of it. {_CORRECT}"
    alarms, untagged = recall["false_alarms"], recall["untagged"]
    if untagged >= _FEW_HELD_OUT and 2 * alarms > untagged:
        reason = (
            f"The segmenter marks it in {alarms} of {untagged} held-out images without the tag."
        )
        yield (
            UNSURE,
            reason,
            "Add images without it, and check whether those lack the tag by mistake.",
        )
