"""Ranks masks by how likely they are wrong, without any true mask."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image

from ..ops.maps import resize_labels
from ..store.images import Pixels
from ..store.run import Run
from ..structures import Cam, Record
from ..threads import in_threads

_FULL_FRAME = 0.95
_LOW_CONFIDENCE = 0.4


@dataclass(frozen=True)
class Verdict:
    record: Record
    confidence: float  # 0 to 1
    reasons: tuple[str, ...]


def rank(run: Run) -> list[Verdict]:
    """Every tagged image, the most suspect first."""
    records, classes = run.collection.training, run.collection.classes
    tagged = (record for record in records if record.tags)
    verdicts = in_threads(lambda r: judge(r, run.mask(r.id), run.cam(r.id), classes), tagged)
    return sorted(verdicts, key=lambda verdict: verdict.confidence)


def judge(record: Record, mask: Pixels, seeds: Cam, classes: Sequence[str]) -> Verdict:
    """Confidence is how well each tag's pixels match its seeds, as an IoU, averaged over tags.

    A clear object gives seeds that the refiners hardly change. Diffuse ones end up anywhere.
    """
    shares = np.array(Image.fromarray(mask).histogram())[list(record.tags)] / mask.size
    coarse = resize_labels(
        torch.from_numpy(mask)[None], (seeds.scores.shape[1], seeds.scores.shape[2])
    )
    ours, seeded = coarse == seeds.class_ids[:, None, None], seeds.scores > seeds.background
    overlap = (ours & seeded).sum(dim=(1, 2)) / (ours | seeded).sum(dim=(1, 2)).clamp_min(1)
    confidence = float(overlap.mean())
    reasons = [
        f"no pixels for {classes[t]}"
        for t, share in zip(record.tags, shares, strict=True)
        if not share
    ]
    if shares.max() > _FULL_FRAME:
        reasons.append("fills the frame")
    confidence /= 1 + len(reasons)
    if confidence < _LOW_CONFIDENCE and not reasons:
        reasons.append("low confidence")
    return Verdict(record, confidence, tuple(reasons))


def suspects_csv(verdicts: Sequence[Verdict], classes: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["image", "tags", "confidence", "reasons"])
    for verdict in verdicts:
        record, reasons = verdict.record, "; ".join(verdict.reasons)
        name, tags = record.id + record.image.suffix, ";".join(classes[t] for t in record.tags)
        writer.writerow([_as_text(name), _as_text(tags), f"{verdict.confidence:.3f}", reasons])
    return "\ufeff" + text.getvalue()  # without this mark, Excel misreads accents


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
