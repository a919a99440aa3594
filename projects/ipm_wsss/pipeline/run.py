"""Brings a run folder up to date: checks, says what will be made, makes it, puts it in place."""

from pathlib import Path
from typing import Any

from ..datasets.readers.voc import TRUTH
from ..engine.config import changed
from ..engine.device import using
from ..engine.weights_hook import trained_config
from ..errors import require_no_loop, unusable_paths
from ..report.page import report_files
from ..store.classes import classes_text
from ..store.files import json_text
from ..store.last_run import LAST_RUN_FILE, LastRun
from ..store.listing import LISTING_FILE, listing_text
from ..store.run import CLASSES_FILE, METRICS_FILE, Run
from ..store.shelf import CONFIG_FILE
from ..store.workshop import Workshop
from .again import noted
from .choices import Choices
from .ipm_variant import ipm_variant
from .jobs import left_behind
from .judging import judge_run
from .messages import announce, notes_on, say, say_what_moved
from .overlays import draw_overlays_of_run
from .preflight import free_bytes
from .scoring import score_stage
from .stage import Stage
from .survey import Survey, survey
from .work import Worker

_SMALL_CACHE = 0.1  # of the room that the disk would have without it


@unusable_paths()
def run(
    data: Path,
    out: Path,
    choices: Choices,
    until: str | None = None,
    keep_cache: bool = False,
    nproc: int = 1,
    scored_only: bool = False,
    corrections: Path | None = None,
    overlays: bool = False,
    device: str | None = None,
) -> dict[str, Any]:
    """Returns what `metrics.json` holds.

    With `scored_only`, what no training reads is made only for the images that have true masks,
    and there is no report.
    """
    require_no_loop(data, out, choices.tags, choices.truth, choices.saliency, corrections)
    with using(device, nproc), Workshop(out) as shop:
        found = survey(shop, data, choices, until, nproc, scored_only, corrections)
        replaced = [name for name, job in found.jobs.items() if job.shelf is shop.unfinished]
        replaced += left_behind(found.stages, replaced, shop.current)
        notes = notes_on(found, shop)
        announce(found, notes, replaced, shop)
        shop.begin(found.choices.to_remember(data))
        found.corrections.keep()
        last = noted(found, notes, keep_cache=keep_cache, nproc=nproc, device=device)
        metrics = _make(found, replaced, shop, nproc, last)
        if not keep_cache:
            _drop_large_caches(found, shop)
        if not scored_only:
            judged, suspects = judge_run(Run(out), found)
            metrics |= judged
            shop.publish({METRICS_FILE: json_text(metrics)})
            shop.publish(report_files(Run(out), suspects))
            draw_overlays_of_run(Run(out), overlays)
        say_what_moved(found, replaced, shop)
    return metrics


def _make(
    found: Survey, replaced: list[str], shop: Workshop, nproc: int, last: LastRun
) -> dict[str, Any]:
    """A first result shows stage by stage. One that replaces another shows only when whole."""
    choices, collection, jobs = found.choices, found.collection, found.jobs
    shelves = {s.name: jobs[s.name].shelf if s.name in jobs else shop.current for s in found.stages}
    folders = {name: shelf.folder(name) for name, shelf in shelves.items()}
    truth = choices.path("truth") or found.data / TRUTH
    worker = Worker(shop, collection, found.corrections, folders, truth, nproc)

    metrics: dict[str, Any] = dict(recipe=choices.recipe_name, schedule=choices.schedule_name)
    seen_masks = {source for stage in found.stages for source in stage.mask_trained_weights}
    metrics["mask_trained_weights"] = sorted(seen_masks)
    metrics |= {"saliency": "own"} if "saliency" in shelves else {}
    metrics |= {"ipm": variant} if (variant := ipm_variant(found.stages)) else {}
    metrics |= {name: "given" for stage in found.stages for name in stage.given} | {"stages": {}}
    summaries = {
        CLASSES_FILE: classes_text(collection.classes),
        LISTING_FILE: listing_text(collection, found.photos),
        LAST_RUN_FILE: last.text(),
    }
    for position, stage in enumerate(found.stages, 1):
        name, job = stage.name, jobs.get(stage.name)
        label = f"[{position}/{len(found.stages)}] {name}"
        if not (job and job.records):
            say(f"{label}: already done")
        if job:
            later = sum(jobs[s.name].cost for s in found.stages[position:] if s.name in jobs)
            worker.do(job, label, later / (job.cost or 1))
        score = score_stage(stage, folders[name], collection, found.true_masks)
        metrics["stages"][name] = {"seconds": shelves[name].made(name).seconds, **(score or {})}
        summaries[METRICS_FILE] = json_text(metrics)
        if stage.action == "train":
            summaries[f"{name}/{CONFIG_FILE}"] = _config_to_keep(stage, found, shop.path)
        if job and not replaced:
            shop.publish(summaries)

    if replaced:
        found.corrections.keep_late_edits()
    shop.publish(summaries, replaced)
    return metrics


def _config_to_keep(stage: Stage, found: Survey, run: Path) -> str:
    """For use by hand: it reads the user's own data and the run's stages, and writes elsewhere."""
    tags, classes = found.choices.path("tags"), found.collection.classes
    settings: dict = dict(data_root=found.data.absolute(), tags_file=tags and tags.absolute())
    settings["reading"] = vars(found.choices.reading)
    folders = {f"{name}_dir": (run / name).absolute() for name in stage.reads}
    by_hand = dict(run_dir=f"work_dirs/by_hand/{run.absolute().name}", classes=list(classes))
    config = changed(stage.config, {**settings, **folders, **by_hand})
    return trained_config(config, len(classes), found.collection.has_background)


def _drop_large_caches(found: Survey, shop: Workshop) -> None:
    caches = [stage.name for stage in found.stages if stage.cache]
    files = (file for name in caches for file in shop.current.folder(name).rglob("*.npz"))
    size = sum(file.stat().st_size for file in files)
    if size > _SMALL_CACHE * (size + free_bytes(shop.path)):
        for name in caches:
            shop.current.empty(name, set_aside=False)
        say(f"The features took {size / 1e9:.1f} GB and were deleted; --keep-cache keeps them.")
