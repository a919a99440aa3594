"""`ipm-wsss figure`: pictures like the paper's Figures 1, 3 and 6, a row for each image."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from mmengine.dataset import Compose
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from ..api import Segmenter
from ..datasets.readers.voc import TRUTH
from ..engine.trained import load_trained, trained_in
from ..errors import InputError, some
from ..ops.maps import normalise
from ..report.pictures import difference_overlay, heat_overlay, overlay, thumbnail
from ..store.files import new_path
from ..store.masks import mask_path, read_mask
from ..store.run import SEGMENTER, Run
from ..structures import Record

_SIDE, _CAPTION, _GAP, _ROWS = 256, 22, 4, 4

_Panels = Iterator[tuple[str, Image.Image]]


def figure(number: int, runs: Sequence[Path], images: Sequence[str], out: Path) -> None:
    """`images` are ids in the first run's data; without them, some from all through it."""
    if number != 6 and len(runs) > 1:
        raise InputError(f"Figure {number} shows one run.")
    first, stage = Run(runs[0]), {1: "classifier", 3: "ipm", 6: SEGMENTER}[number]
    if number == 1 and not first.has_trained(stage):
        stage = "ipm"
    config = trained_in(first, stage)[0]
    if config.model.backbone.type == "StoredFeatures":
        raise InputError(f"Figure {number} needs a classifier with layers: irnet, seam or eps.")
    truth = Path(config.data_root, TRUTH)
    panels: Callable[[Record, Image.Image], _Panels]
    if number == 6:
        panels = partial(_predictions, [(run.resolve().name, Segmenter(run)) for run in runs])
    else:
        panels = partial(_layers if number == 1 else _maps, load_trained(first, stage))

    rows = []
    for record in _chosen(first, images, truth, held_out=number == 6):
        photo = thumbnail(record.image, _SIDE)
        with torch.no_grad():
            rows.append([("image", photo), *panels(record, photo)])
        if number != 1 and mask_path(truth, record.id).is_file():
            rows[-1].append(("true mask", overlay(photo, read_mask(mask_path(truth, record.id)))))
    kind = Image.registered_extensions().get(out.suffix.lower())
    if kind not in ("PNG", "JPEG", "PDF"):
        raise InputError(f"--out {out} must end in .png, .jpg or .pdf.")
    with new_path(out) as scratch:
        _sheet(rows).save(scratch, format=kind)


def _layers(model: Any, record: Record, photo: Image.Image) -> _Panels:
    """Each level's mean activation: it gathers on ever less of the object."""
    levels = getattr(model, "classifier", model).backbone(_input(model, record))
    for number, level in enumerate(levels, 1):
        energy = level[0].float().abs().mean(dim=0)
        yield f"level {number}", heat_overlay(photo, normalise(energy - energy.min()))


def _maps(model: Any, record: Record, photo: Image.Image) -> _Panels:
    image = _input(model, record)
    maps = model.summed_maps(image, torch.tensor(record.tags, device=image.device))
    classical, *perturbed = normalise(maps).amax(dim=1)
    yield "classical", heat_overlay(photo, classical)
    for number, branch in enumerate(perturbed, 1):
        yield f"perturbed {number}", heat_overlay(photo, branch)
        yield f"difference {number}", difference_overlay(photo, (branch - classical).cpu())
    yield "final", heat_overlay(photo, model.fuse(maps).amax(dim=0))


def _predictions(
    segmenters: Sequence[tuple[str, Segmenter]], record: Record, photo: Image.Image
) -> _Panels:
    for name, segmenter in segmenters:
        yield name, overlay(photo, segmenter.predict(record.image))


def _input(model: Any, record: Record) -> Tensor:
    packed = Compose(model.cfg.test_dataloader.dataset.pipeline)(dict(img_path=record.image))
    return model.data_preprocessor(dict(inputs=[packed["inputs"]]))["inputs"]


def _chosen(run: Run, images: Sequence[str], truth: Path, held_out: bool) -> list[Record]:
    collection = run.collection
    tagged = [record for record in collection.training if record.tags]
    if images:
        by_id = {r.id: r for r in tagged + collection.held_out * held_out}
        if strangers := [name for name in images if name not in by_id]:
            raise InputError(
                f"{run.path} has no tagged image {some(strangers)}. Leave out the suffix."
            )
        return [by_id[name] for name in images]
    records = (held_out and collection.held_out) or tagged
    records = [r for r in records if mask_path(truth, r.id).is_file()] or records
    return records[:: -(-len(records) // _ROWS)]


def _sheet(rows: Sequence[Sequence[tuple[str, Image.Image]]]) -> Image.Image:
    widest, heights = max(rows, key=len), [row[0][1].height + _GAP for row in rows]
    sheet = Image.new("RGB", (len(widest) * (_SIDE + _GAP), _CAPTION + sum(heights)), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(_CAPTION - 6)
    for column, (caption, _) in enumerate(widest):
        draw.text((column * (_SIDE + _GAP) + _SIDE / 2, 2), caption, "black", font, anchor="ma")
    for number, row in enumerate(rows):
        for column, (_, picture) in enumerate(row):
            left = column * (_SIDE + _GAP) + (_SIDE - picture.width) // 2
            sheet.paste(picture, (left, _CAPTION + sum(heights[:number])))
    return sheet
