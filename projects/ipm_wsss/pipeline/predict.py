"""Masks and numbers for new images from a run's segmenter."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mmengine.config import Config

from .. import __version__
from ..datasets.check import check_images
from ..datasets.readers.tagging import shared_masks
from ..engine.config import changed
from ..engine.device import described
from ..engine.runner import StageRunner
from ..engine.settings import check_settings
from ..engine.trained import trained_in
from ..errors import InputError, require_no_loop, unknown, unusable_paths
from ..report.pictures import overlay_path
from ..store.files import as_bytes, digest, digest_of_file, without_suffix, write_text
from ..store.images import list_images, partly_read
from ..store.listing import LISTING_FILE, listing_text
from ..store.masks import mask_path
from ..store.predictions import PREDICTIONS_FILE, PredictionLog
from ..store.run import Run, locked, refuse_folder_of_a_run
from ..store.seal import is_ours, is_unedited
from ..store.weights import read_checkpoint
from ..structures import Collection, Record
from .findings import FindingsHook
from .fingerprint import photo_digests
from .messages import say
from .overlays import draw_overlays

# The rest of the config is for training, and an option for it would have no effect.
_SETTINGS = ("model", "test_pipeline", "test_dataloader", "test_cfg", "custom_imports", "env_cfg")


@unusable_paths()
def predict(
    run: Path,
    inputs: Sequence[Path],
    out: Path,
    overlays: bool = False,
    tile: int | None = None,
    options: Mapping[str, Any] | None = None,
) -> int:
    """Returns the number of images. Masks that the same segmenter made earlier are kept."""
    require_no_loop(run, out, *inputs)
    source = Run(run)
    trained, weights = trained_in(source)
    config = _tuned(trained, {**(options or {}), **({"model.test_cfg.tile": tile} if tile else {})})
    records = _find_images(inputs, out)
    check_images(records, shared_masks(records))
    _note(partly_read(record.image for record in records))
    paths = [mask_path, *[overlay_path] * overlays]
    _protect(records, out, [path(out, record.id) for record in records for path in paths])

    classes = read_checkpoint(weights)["meta"]["dataset_meta"]["classes"]
    settings = as_bytes(repr((__version__, config.model, config.test_pipeline)))
    segmenter = digest(settings + digest_of_file(weights).encode())
    photos = photo_digests(Collection(out, classes, records, []))
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        log = PredictionLog(out)
        log.protect_table()
        left = [each for each in records if not log.keeps(each, segmenter, photos[each.id])]
        wanted = Collection(out, classes, left, [], has_background=source.has_background)
        runner = _runner(config, weights, wanted, Path(scratch)) if left else None
        if runner:  # Windows cannot remove the scratch folder while its log is open
            stack.callback(runner.close)
        _make_folder(out)
        stack.enter_context(locked(out))
        log.begin(run, classes, source.has_background)
        if len(left) < len(records):
            say(f"{len(records) - len(left)} of {len(records)} masks are there already.")
        if runner:
            say(described())
            runner.register_hook(FindingsHook(log, segmenter, photos))
            runner.test()
        log.write_table()
    if overlays:
        draw_overlays(out, out, records, classes)
    return len(records)


def _tuned(config: Config, options: Mapping[str, Any]) -> Config:
    for group in (key.partition(".")[0] for key in options):
        if group not in _SETTINGS:
            raise unknown("setting of `predict`", group, _SETTINGS)
    config = changed(config, options)
    config.model.test_cfg = dict(config.model.test_cfg or {}, logits=False)
    check_settings(config)
    return config


def _runner(config: Config, weights: Path, images: Collection, scratch: Path) -> StageRunner:
    """It writes each mask to the images' folder."""
    listing = scratch / LISTING_FILE
    write_text(listing, listing_text(images))
    config = changed(config, dict(work_dir=scratch, load_from=weights, custom_hooks=[]))
    config.test_dataloader.dataset = dict(
        type="TaggedImageDataset", data_root=str(listing), pipeline=config.test_pipeline
    )
    config.test_evaluator = []
    config.test_output, config.predictions_dir = dict(stage="predictions"), str(images.image_folder)
    config.default_hooks.progress = dict(type="ProgressHook", label="predict")
    try:
        return StageRunner.from_cfg(config, "test")
    except (AssertionError, LookupError, TypeError, ValueError) as error:  # no image was read yet
        raise InputError(f"The segmenter's settings do not work: {error}") from error


def _note(notes: Sequence[str]) -> None:
    for note in notes:
        say(f"note: {note}")


def _find_images(inputs: Sequence[Path], out: Path) -> list[Record]:
    records: dict[tuple[str, Path], Record] = {}
    for given in inputs:
        if not given.exists():
            raise InputError(f"{given} does not exist.")
        if given.is_dir():
            names, notes = list_images(given, [out / PREDICTIONS_FILE])
            images = {given / name: without_suffix(name) for name in names}
            _note(notes)
        else:
            images = {given: given.stem}
        if out.resolve().is_relative_to(given.resolve()):  # an earlier call's output is no input
            images = {path: name for path, name in images.items() if not is_ours(path)}
        if not images:
            raise InputError(f"{given} holds no images.")
        records |= {(name, path.resolve()): Record(name, path, ()) for path, name in images.items()}
    return list(records.values())


def _protect(records: Sequence[Record], out: Path, targets: Sequence[Path]) -> None:
    """Only an earlier prediction is replaced, and only if nobody has touched it."""
    if any(path.is_file() for path in (out, *out.parents)):
        raise InputError(f"--out {out} cannot be a folder: a file is in the way.")
    for folder in {target.parent for target in targets}:
        refuse_folder_of_a_run(folder)
    sources = {record.image.resolve() for record in records}
    for target in filter(Path.exists, targets):
        if target.resolve() in sources or not is_ours(target):
            raise InputError(
                f"A mask would overwrite {target}, which is a photo, or a mask that was edited or "
                "made elsewhere. Move it away, or choose another --out."
            )
        if not is_unedited(target):
            raise InputError(
                f"{target} was edited since it was predicted, and would be overwritten. "
                "Move it away, or choose another --out."
            )


def _make_folder(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if not os.access(out, os.W_OK):
        raise InputError(f"Cannot write to {out}.")
