"""Ranks masks by how likely they are wrong, without any true mask."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..evaluation.confidence import Evidence
from ..store.tables import csv_text
from ..structures import Record

_FULL_FRAME = 0.95
_LOW_CONFIDENCE = 0.4
_WRONG_TAG = 0.95  # from this doubt on. It then counts for more than any fault of a mask
_OF_A_GIVEN_TAG = 0.97  # a small object is easily missed, so its tag is doubted less


@dataclass(frozen=True)
class Verdict:
    record: Record
    confidence: float  # 0 to 1
    reasons: tuple[str, ...]


def rank(evidence: Sequence[Evidence], classes: Sequence[str]) -> list[Verdict]:
    """Every image, the most suspect first."""
    return sorted((judge(each, classes) for each in evidence), key=lambda v: v.confidence)


def judge(evidence: Evidence, classes: Sequence[str]) -> Verdict:
    """Confidence is each tag's overlap with the round before, averaged, and less for faults."""
    tags = evidence.record.tags
    areas = dict(zip(tags, evidence.areas, strict=True))
    reasons = [f"no pixels for {classes[tag]}" for tag in tags if not areas[tag]]
    if max(areas.values(), default=0) > _FULL_FRAME:
        reasons.append("fills the frame")
    confidence = float(evidence.overlaps.mean() if tags else 1) / (1 + len(reasons))
    if confidence < _LOW_CONFIDENCE and not reasons:
        reasons.append("low confidence")
    doubt, why = _tag_doubt(evidence, classes)
    if doubt > _WRONG_TAG:
        return Verdict(evidence.record, min(confidence, 1 - doubt), (why, *reasons))
    return Verdict(evidence.record, confidence, tuple(reasons))


def _tag_doubt(evidence: Evidence, classes: Sequence[str]) -> tuple[float, str]:
    if evidence.chances is None:
        return 0, ""
    chances, tags = dict(enumerate(evidence.chances.tolist())), evidence.record.tags
    extra, unseen = max(
        ((_OF_A_GIVEN_TAG * (1 - chances[tag]), classes[tag]) for tag in tags), default=(0, "")
    )
    others = range(1, len(classes))
    missing, seen = max(
        ((chances[v], classes[v]) for v in others if v not in tags), default=(0, "")
    )
    if min(extra, missing) > 0.5:
        return max(extra, missing), f"tagged {unseen}, looks like {seen}"
    if extra > missing:
        return extra, f"tagged {unseen}, which is not to be seen"
    return missing, f"looks like {seen}, which is not tagged"


def suspects_csv(verdicts: Sequence[Verdict], classes: Sequence[str]) -> str:
    rows = [("image", "tags", "confidence", "reasons")]
    for verdict in verdicts:
        record, reasons = verdict.record, "; ".join(verdict.reasons)
        name, tags = record.id + record.image.suffix, ";".join(classes[t] for t in record.tags)
        rows.append((name, tags, f"{verdict.confidence:.3f}", reasons))
    return csv_text(rows)
