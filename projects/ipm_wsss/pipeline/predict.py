"""Masks for new images from a run's segmenter."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..datasets.check import check_images
from ..datasets.readers.tagging import shared_masks
from ..engine import runner
from ..engine.config import changed
from ..engine.trained import trained_in
from ..errors import InputError, require_no_loop, unusable_paths
from ..report.pictures import overlay_path, write_overlay
from ..store.files import without_suffix, write_text
from ..store.images import list_images, partly_read
from ..store.listing import LISTING_FILE, listing_text
from ..store.masks import mask_path
from ..store.run import Run, refuse_folder_of_a_run
from ..store.seal import is_ours, is_unedited
from ..store.weights import read_checkpoint
from ..structures import Collection, Record


@unusable_paths()
def predict(run: Path, inputs: Sequence[Path], out: Path, overlays: bool = False) -> int:
    """Returns the number of masks written."""
    require_no_loop(run, out, *inputs)
    config, weights = trained_in(Run(run))
    records = _find_images(inputs, out)
    check_images(records, shared_masks(records))
    _note(partly_read(record.image for record in records))
    paths = [mask_path, *[overlay_path] * overlays]
    _protect(records, out, [path(out, record.id) for record in records for path in paths])

    classes = read_checkpoint(weights)["meta"]["dataset_meta"]["classes"]
    with TemporaryDirectory() as scratch:
        listing = Path(scratch, LISTING_FILE)
        write_text(listing, listing_text(Collection(out, classes, records, [])))
        config = changed(config, dict(work_dir=scratch, load_from=weights, custom_hooks=[]))
        config.model.test_cfg = dict(config.model.test_cfg or {}, logits=False)
        config.test_dataloader.dataset = dict(
            type="TaggedImageDataset", data_root=str(listing), pipeline=config.test_pipeline
        )
        config.test_evaluator = []
        config.test_output, config.predictions_dir = dict(stage="predictions"), str(out)
        config.default_hooks.progress = dict(type="ProgressHook", label="predict")
        runner.test(config)
    for record in records if overlays else ():
        write_overlay(
            overlay_path(out, record.id), record.image, mask_path(out, record.id), classes
        )
    return len(records)


def _note(notes: Sequence[str]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)


def _find_images(inputs: Sequence[Path], out: Path) -> list[Record]:
    records: dict[tuple[str, Path], Record] = {}
    for given in inputs:
        if not given.exists():
            raise InputError(f"{given} does not exist.")
        if given.is_dir():
            names, notes = list_images(given)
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
    out.mkdir(parents=True, exist_ok=True)
    if not os.access(out, os.W_OK):
        raise InputError(f"Cannot write to {out}.")
