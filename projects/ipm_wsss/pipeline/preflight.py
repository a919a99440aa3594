"""Refuses a run that could not finish on this machine, before it changes anything."""

import logging
import shutil
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from mmengine.dataset import Compose
from mmengine.optim import build_optim_wrapper
from mmengine.registry import PARAM_SCHEDULERS
from mmseg.registry import MODELS

from ..datasets.sparing import judged_on
from ..engine.checkpoints import load_for_classes
from ..engine.config import changed, fit_to_classes
from ..engine.device import on_gpu
from ..engine.settings import import_modules
from ..engine.wiring import dataset_of, weights_read
from ..errors import InputError
from ..ops.windows import zoom_of
from ..store.saliency import SaliencyFolder
from ..store.shelf import WEIGHTS_FILE
from ..store.weights import write_checkpoint
from ..store.workshop import Workshop
from ..structures import Collection, Size
from .jobs import Job
from .stage import Stage

_BYTES_AN_IMAGE = 30_000  # of seeds or a mask
_BYTES_OF_THE_REST = 20_000_000  # logs and the report
_TRIAL_SIDE = 64


def check_stages(stages: Sequence[Stage], collection: Collection, nproc: int) -> None:
    batches = [s.config.train_dataloader.batch_size for s in stages if s.action == "train"]
    if nproc > min(batches, default=nproc):
        raise InputError(f"--nproc {nproc} is more than the smallest batch, of {min(batches)}.")
    if on_gpu() and torch.cuda.device_count() < nproc:
        raise InputError(f"--nproc {nproc} is more than the {torch.cuda.device_count()} GPUs here.")
    for stage in stages:
        for folder in stage.given.values():
            SaliencyFolder(folder).check([record.id for record in stage.records(collection)])
        validates = stage.action == "train" and stage.config.train_cfg.get("val_interval")
        if validates and not (judged_on(collection) and stage.config.get("val_dataloader")):
            raise InputError(f"{stage.name} has a val_interval, but nothing to validate on.")


def check_jobs(
    jobs: Sequence[Job],
    also: Sequence[Stage],
    collection: Collection,
    sizes: Mapping[str, Size],
    shop: Workshop,
) -> int:
    """Rehearse each, and the stages `also`. Returns the bytes that the jobs will need at most."""
    working = [job for job in jobs if job.records]
    # Weights that are only to be copied are still with the current results.
    folders = {j.stage.name: j.shelf.folder(j.stage.name) for j in jobs if not j.reusable}
    needed = sum(_BYTES_AN_IMAGE * len(job.reusable) for job in jobs)
    with TemporaryDirectory() as scratch:
        for job in working:
            name, reads = job.stage.name, job.stage.reads_weights_of
            sources = {each: folders.get(each, shop.current.folder(each)) for each in reads}
            with _trial(name):
                model = _rehearse(job.stage, collection, sources)
            needed += _bytes_for(job, model, sizes)
            if any(name in each.stage.reads_weights_of for each in working):
                folders[name] = Path(scratch, name)  # untrained, but of the right shapes
                write_checkpoint(folders[name] / WEIGHTS_FILE, model.state_dict())
    for stage in also:
        with _trial(stage.name), torch.device("meta"):
            MODELS.build(stage.config.model)
    if not jobs:
        return 0
    needed, out = needed + _BYTES_OF_THE_REST, shop.path
    if needed > (free := free_bytes(out)):
        raise InputError(
            f"The run needs up to {needed / 1e9:.2f} GB more in {out}, which has "
            f"{free / 1e9:.2f} GB free. Make room, then give the same command."
        )
    return needed


def free_bytes(path: Path) -> int:
    path = path.absolute()
    return shutil.disk_usage(next(each for each in (path, *path.parents) if each.exists())).free


def _rehearse(stage: Stage, collection: Collection, sources: Mapping[str, Path]) -> Any:
    """Build all its parts, with the weights in the folders `sources`. Returns the model."""
    files = {key: sources[name] / WEIGHTS_FILE for key, name in weights_read(stage.config).items()}
    config = changed(stage.config, files)
    import_modules(config)
    classes = collection.classes
    fit_to_classes(config.model, len(classes), collection.has_background)
    dataset = dataset_of(config, stage.action)
    Compose(dataset["pipeline"])
    model = MODELS.build(config.model)
    if config.get("load_from") and getattr(model, "needs_checkpoint", True):
        load_for_classes(model, config.load_from, classes)
    else:
        model.init_weights()
    if stage.action == "train":
        optimiser = build_optim_wrapper(model, config.optim_wrapper)
        for scheduler in config.get("param_scheduler") or ():
            PARAM_SCHEDULERS.build(scheduler, default_args=dict(optimizer=optimiser, end=10**6))
        if "features" not in dataset.get("inputs", {}):
            model.eval()
            model(torch.zeros(1, 3, _TRIAL_SIDE, _TRIAL_SIDE), mode="tensor")
    return model


@contextmanager
def _trial(stage: str) -> Iterator[None]:
    """Quiet. Nothing in the block reads the data, so what fails there is a setting's fault."""
    silenced = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            yield
    except InputError as error:
        raise InputError(f"Stage {stage}: {error}") from error
    except (AssertionError, LookupError, RuntimeError, TypeError, ValueError) as error:
        reason = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"The settings of the stage {stage} do not work: {reason}") from error
    finally:
        logging.disable(silenced)


def _bytes_for(job: Job, model: Any, sizes: Mapping[str, Size]) -> int:
    if job.stage.action == "train":
        # At worst two points to resume from, each with two numbers of the optimiser's a weight.
        return 8 * sum(p.numel() * (3 if p.requires_grad else 1) for p in model.parameters())
    if job.stage.output != "features":
        return _BYTES_AN_IMAGE * len(job.records)
    size = 4 if job.stage.config.test_output.get("exact") else 1
    backbone = model.backbone
    tile = job.stage.config.get("tile")
    views = sum(zoom_of(sizes[record.id], tile) ** 2 for record in job.records)
    return round(backbone.patches * (size * sum(backbone.level_channels) + 8) * views)
