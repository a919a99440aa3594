"""Chains a recipe's stages in a run folder, skipping those already made from the same inputs."""

import sys
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..datasets.check import advice, check_images
from ..datasets.readers import read_collection
from ..datasets.readers.listing import write_listing
from ..datasets.readers.voc import TRUTH
from ..evaluation.truth import find_truth
from ..report.page import write_report
from ..store.classes import write_classes
from ..store.files import write_json
from ..store.run_folder import (
    CLASSES_FILE,
    METRICS_FILE,
    REPORT_FILE,
    SUSPECTS_FILE,
    RunFolder,
    open_run,
)
from ..structures import Collection
from .fingerprint import fingerprints
from .plan import Choices, Stage, plan
from .preflight import check_disk, check_processes, check_saliency
from .scoring import score_stage
from .stage import records_left, records_of, run_stage, tidy_training

_SALIENCY_NOTES = dict(
    given="EPS trains on the saliency maps that you gave.",
    own="No --saliency was given, so EPS takes the foreground of the dino recipe's masks.",
)


def run(
    data: Path,
    out: Path,
    choices: Choices,
    tags: Path | None = None,
    truth: Path | None = None,
    until: str | None = None,
    keep_cache: bool = False,
    nproc: int = 1,
    scored_only: bool = False,
) -> dict[str, Any]:
    """Returns what `metrics.json` holds.

    With `scored_only`, what no training reads is made only for the images that have true masks,
    and there is no report.
    """
    RunFolder(out)  # someone's folder is refused before the images are read
    collection = read_collection(data, tags, skip=[*filter(None, (truth, choices.saliency))])
    classes, training = collection.classes, collection.training
    sizes = check_images(training + collection.held_out, collection.problems)
    true_masks = find_truth(truth, data / TRUTH, sizes, collection)

    can_validate = any(record.id in true_masks for record in collection.held_out)
    last = "validation" if can_validate else "segmenter"
    stages = plan(choices, {until} if until else {"masks", last})
    check_processes(nproc, stages)
    check_saliency(stages, training)
    work = _images_by_stage(stages, collection, true_masks if scored_only else None)
    prints = fingerprints(stages, collection)
    saliency = next((stage.saliency for stage in stages if stage.saliency), None)
    notes = advice(collection) + ([_SALIENCY_NOTES[saliency]] if saliency else [])
    _say(f"{len(training)} images, {len(classes) - 1} classes", *(f"note: {n}" for n in notes))

    metrics: dict[str, Any] = dict(recipe=choices.recipe, schedule=choices.schedule, stages={})
    metrics |= dict(saliency=saliency) if saliency else {}
    sources: dict[str, object] = dict(
        data_root=str(data.absolute()), tags_file=tags and str(tags.absolute())
    )
    with open_run(out) as stored:
        stored.drop_outdated(prints)
        waiting = _waiting(stages, prints, work, stored)
        for summary in (REPORT_FILE, SUSPECTS_FILE):
            (out / summary).unlink(missing_ok=True)
        write_classes(out / CLASSES_FILE, classes)
        write_listing(out, classes, training, collection.held_out)
        write_json(out / METRICS_FILE, metrics)
        for position, stage in enumerate(stages, 1):
            label = f"[{position}/{len(stages)}] {stage.name}"
            if stage.name in waiting:
                later = sum(each.cost for each in stages[position:] if each.name in waiting)
                stored.begin(stage.name, prints[stage.name], stage.reads)
                progress = dict(label=label, later_work=later / stage.cost)
                run_stage(stage, work[stage.name], stored, nproc, progress)
            else:
                _say(f"{label}: already done")
            if stage.action == "train":
                tidy_training(stage, classes, out, sources)
            score = score_stage(stage, out, records_of(stage, collection), true_masks, classes)
            metrics["stages"][stage.name] = {"seconds": stored.seconds(stage.name), **(score or {})}
            write_json(out / METRICS_FILE, metrics)
        for stage in stages:
            if stage.cache and not keep_cache:
                stored.drop_cache(stage.name)
        if not scored_only:
            outputs = {stage.name: stage.output for stage in stages}
            write_report(out, collection, metrics, outputs, true_masks, notes)
    return metrics


def _images_by_stage(
    stages: Sequence[Stage], collection: Collection, wanted: Container[str] | None
) -> dict[str, Collection]:
    """A training, and whatever it is made from, needs every image."""
    whole: set[str] = set()
    for stage in reversed(stages):
        if wanted is None or stage.action == "train" or stage.name in whole:
            whole |= {stage.name, *stage.reads}
    part = replace(collection, training=[r for r in collection.training if r.id in (wanted or ())])
    return {stage.name: collection if stage.name in whole else part for stage in stages}


def _waiting(
    stages: Sequence[Stage], prints: dict[str, str], work: dict[str, Collection], stored: RunFolder
) -> set[str]:
    """The stages with work left. A deleted cache is made again only for one that reads it."""
    left = {s.name: len(records_left(s, work[s.name], stored.path)) for s in stages}
    open_ = [s for s in stages if left[s.name] or not stored.is_done(s.name, prints[s.name])]
    read = {name for stage in open_ for name in stage.reads}
    waiting = [stage for stage in open_ if stage.name in read or not stage.cache]
    if waiting:
        needed = check_disk(stored.path, [(stage, left[stage.name]) for stage in waiting])
        _say(f"Disk needed: up to {needed / 1e9:.1f} GB")
    return {stage.name for stage in waiting}


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
