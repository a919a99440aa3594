"""`report.html`: one file that shows a bounded sample, however many images the run has."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from ..datasets.check import class_counts
from ..ops.maps import to_mask
from ..store.masks import read_mask
from ..store.run import REPORT_FILE, SUSPECTS_FILE, Run
from ..structures import Record
from .curves import loss_curve
from .pictures import COLOURS, difference_overlay, overlay, thumbnail
from .suspects import Verdict, rank, suspects_csv

_SIDE = 224
_SUSPECTS, _COMPARED = 24, 12
_A_CLASS, _ALL_CLASSES = 6, 240


def report_files(
    run: Run,
    metrics: dict[str, Any],
    outputs: dict[str, str],
    true_masks: dict[str, Path],
    notes: Sequence[str],
) -> dict[str, str]:
    """The page and `suspects.csv`, by name. `outputs` says what each stage to show wrote."""
    collection, classes, verdicts = run.collection, run.collection.classes, rank(run)

    def card(verdict: Verdict) -> dict[str, Any]:
        photo = thumbnail(verdict.record.image, _SIDE)
        return dict(verdict=verdict, picture=_embedded(overlay(photo, run.mask(verdict.record.id))))

    by_class: dict[int, list[Verdict]] = {value: [] for value in range(1, len(classes))}
    for verdict in reversed(verdicts):
        for tag in verdict.record.tags:
            by_class[tag].append(verdict)
    shown = max(1, min(_A_CLASS, _ALL_CLASSES // len(by_class)))
    scored = [verdict for verdict in verdicts if verdict.record.id in true_masks]
    curves = {name: loss_curve(run.folder(name)) for name in outputs if outputs[name] == "weights"}
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html").render(
        name=run.path.resolve().name,
        classes=classes,
        colours=["#" + bytes(colour).hex() for colour in COLOURS],
        images=len(collection.training),
        counts=class_counts(collection),
        notes=notes,
        metrics=metrics,
        curves={name: curve for name, curve in curves.items() if curve},
        suspects=[card(verdict) for verdict in verdicts[:_SUSPECTS]],
        galleries={
            value: [card(v) for v in _spread(own, shown)] for value, own in by_class.items()
        },
        compared=[
            (verdict.record, list(_stage_pictures(run, verdict.record, outputs, true_masks)))
            for verdict in _spread((scored or verdicts)[::-1], _COMPARED)
        ],
    )
    return {REPORT_FILE: page, SUSPECTS_FILE: suspects_csv(verdicts, classes)}


def _spread(ranked: Sequence[Verdict], count: int) -> list[Verdict]:
    """Evenly through the ranking, so that the page does not flatter the run."""
    count = min(count, len(ranked))
    return [ranked[int((step + 0.5) * len(ranked) / count)] for step in range(count)]


def _stage_pictures(
    run: Run, record: Record, outputs: dict[str, str], true_masks: dict[str, Path]
) -> Iterator[tuple[str, str]]:
    photo = thumbnail(record.image, _SIDE)
    yield "photo", _embedded(photo)
    for stage, output in outputs.items():
        if output == "cams":
            cam = replace(run.cam(record.id, stage), image_size=photo.size[::-1])
            if cam.difference is not None:
                yield "IPM's difference", _embedded(difference_overlay(photo, cam.difference))
            yield stage, _embedded(overlay(photo, to_mask(cam).numpy()))
        elif output == "masks":
            yield stage, _embedded(overlay(photo, run.mask(record.id, stage)))
    if record.id in true_masks:
        yield "truth", _embedded(overlay(photo, read_mask(true_masks[record.id])))


def _embedded(picture: Image.Image) -> str:
    content = io.BytesIO()
    picture.save(content, format="JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()
