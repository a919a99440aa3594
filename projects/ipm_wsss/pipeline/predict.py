"""Masks for new images from a run's segmenter."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..datasets.check import check_images
from ..datasets.readers.listing import write_listing
from ..datasets.readers.tagging import shared_masks
from ..engine import runner
from ..engine.config import resolve
from ..engine.trained import trained_in
from ..errors import InputError
from ..report.pictures import overlay_path, write_overlay
from ..store.files import visible_files, without_suffix
from ..store.images import IMAGE_SUFFIXES, is_ours
from ..store.masks import mask_path
from ..store.weights import read_checkpoint
from ..structures import Record


def predict(run: Path, inputs: Sequence[Path], out: Path, overlays: bool = False) -> int:
    """Returns the number of masks written."""
    config, weights = trained_in(run)
    records = _find_images(inputs, out)
    check_images(records, shared_masks(records))
    paths = [mask_path, *[overlay_path] * overlays]
    _protect_photos(records, out, [path(out, record.id) for record in records for path in paths])

    classes = read_checkpoint(weights)["meta"]["dataset_meta"]["classes"]
    with TemporaryDirectory() as scratch:
        settings = dict(work_dir=scratch, load_from=str(weights), resume=False, tags_file=None)
        config = resolve(config, {**settings, "model.test_cfg.logits": False})
        config.test_dataloader.dataset = dict(
            type="TaggedImageDataset",
            data_root=str(write_listing(Path(scratch), classes, records, [])),
            pipeline=config.test_pipeline,
        )
        config.test_evaluator = []
        config.custom_hooks = [dict(type="PseudoLabelHook", out_dir=str(out))]
        config.default_hooks.progress = dict(type="ProgressHook", label="predict")
        runner.test(config)
    for record in records if overlays else ():
        write_overlay(
            overlay_path(out, record.id), record.image, mask_path(out, record.id), classes
        )
    return len(records)


def _find_images(inputs: Sequence[Path], out: Path) -> list[Record]:
    records: dict[tuple[str, Path], Record] = {}
    for given in inputs:
        if not given.exists():
            raise InputError(f"{given} does not exist.")
        if given.is_dir():
            images = {
                given / name: without_suffix(name) for name in visible_files(given, IMAGE_SUFFIXES)
            }
        else:
            images = {given: given.stem}
        if out.resolve().is_relative_to(given.resolve()):  # an earlier call's output is no input
            images = {path: name for path, name in images.items() if not is_ours(path)}
        if not images:
            raise InputError(f"{given} holds no images.")
        records |= {(name, path.resolve()): Record(name, path, ()) for path, name in images.items()}
    return list(records.values())


def _protect_photos(records: Sequence[Record], out: Path, targets: Sequence[Path]) -> None:
    if any(path.is_file() for path in (out, *out.parents)):
        raise InputError(f"--out {out} cannot be a folder: a file is in the way.")
    sources = {record.image.resolve() for record in records}
    for target in targets:
        if target.exists() and (target.resolve() in sources or not is_ours(target)):
            raise InputError(f"A mask would overwrite the image {target}. Choose another --out.")
