"""Chains a recipe's stages in a run folder, skipping those already made from the same inputs."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ..datasets.check import check_images
from ..datasets.voc import VocFolder
from ..engine.config import resolve
from ..errors import InputError
from ..evaluation.folders import masks_in
from ..store.classes import write_classes
from ..store.files import write_json
from ..store.run_folder import RunFolder, open_run
from . import fingerprint
from .launch import default_processes, launch
from .plan import Choices, Stage, plan
from .scoring import score_stage


def run(
    data: Path,
    out: Path,
    choices: Choices,
    until_masks: bool = False,
    truth: Path | None = None,
    nproc: int | None = None,
) -> dict[str, Any]:
    """Returns what `metrics.json` holds."""
    folder = VocFolder(data)
    classes, training = folder.classes, folder.tagged_records()
    held_out = folder.held_out_records("val") if folder.has_split("val") else []
    check_images(training + held_out)
    true_masks = _true_masks(data, truth, {record.id for record in training + held_out})

    left_out = {"segmenter", "validation"} if until_masks else set()
    if not any(record.id in true_masks for record in held_out):
        left_out.add("validation")
    stages = [stage for stage in plan(choices) if stage.name not in left_out]
    _check_processes(nproc or 1, stages)
    records = {s.name: held_out if s.name == "validation" else training for s in stages}
    prints = [fingerprint.of_data(training, classes)]
    for stage in stages:
        own = [fingerprint.of_data(held_out, classes)] if stage.name == "validation" else []
        prints.append(fingerprint.of_stage(stage, [prints[-1], *own]))

    print(f"{len(training)} images, {len(classes) - 1} classes", file=sys.stderr)
    metrics: dict[str, Any] = dict(recipe=choices.recipe, schedule=choices.schedule, stages={})
    with open_run(out) as stored:
        write_classes(out / "classes.txt", classes)
        write_json(out / "metrics.json", metrics)
        for position, (stage, digest) in enumerate(zip(stages, prints[1:], strict=True), 1):
            label = f"[{position}/{len(stages)}] {stage.name}"
            if stored.is_done(stage.name, digest):
                print(f"{label}: already done", file=sys.stderr)
            else:
                later_work = sum(later.cost for later in stages[position:]) / stage.cost
                stored.begin(stage.name, digest)
                ranks = nproc or default_processes(stage.action, len(records[stage.name]))
                _run_stage(stage, data, stored, ranks, dict(label=label, later_work=later_work))
            score = score_stage(out / stage.name, records[stage.name], true_masks, classes)
            metrics["stages"][stage.name] = {"seconds": stored.seconds(stage.name), **(score or {})}
            write_json(out / "metrics.json", metrics)
    return metrics


def _run_stage(stage: Stage, data: Path, stored: RunFolder, nproc: int, progress: dict) -> None:
    started, training = time.monotonic(), stage.action == "train"
    own_folder = stored.path.absolute() / stage.name
    folders = dict(
        data_root=str(data.absolute()),
        run_dir=str(stored.path.absolute()),
        work_dir=str(own_folder if training else own_folder.parent / "logs" / stage.name),
    )
    config = resolve(stage.config, folders)
    config.default_hooks.progress = dict(type="ProgressHook", **progress)
    if training:
        config.resume = (own_folder / "last_checkpoint").exists()
    else:
        config.test_evaluator = []
    launch(stage.action, config, nproc)
    stored.finish(stage.name, time.monotonic() - started)
    if training:
        for resume_point in (*own_folder.glob("last_checkpoint"), *own_folder.glob("iter_*.pth")):
            resume_point.unlink()


def _true_masks(data: Path, truth: Path | None, ids: set[str]) -> dict[str, Path]:
    if truth is None:
        usual = data / "SegmentationClass"
        return masks_in(usual) if usual.is_dir() else {}
    masks = masks_in(truth)
    if ids.isdisjoint(masks):
        raise InputError(f"No PNG in {truth} has the name of an image in {data}.")
    return masks


def _check_processes(nproc: int, stages: Sequence[Stage]) -> None:
    batches = [s.config.train_dataloader.batch_size for s in stages if s.action == "train"]
    if nproc > min(batches):
        raise InputError(f"--nproc {nproc} is more than the smallest batch, of {min(batches)}.")
    if 0 < torch.cuda.device_count() < nproc:
        raise InputError(f"--nproc {nproc} is more than the {torch.cuda.device_count()} GPUs here.")
