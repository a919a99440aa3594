"""Masks for new images from a run's segmenter."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..datasets.check import check_images
from ..engine import runner
from ..engine.config import read_config, resolve
from ..engine.weights_hook import CONFIG_FILE
from ..errors import InputError
from ..store.files import write_json
from ..store.images import IMAGE_SUFFIXES, id_within, is_our_mask, mask_path, visible_files
from ..store.weights import WEIGHTS_FILE, read_checkpoint
from ..structures import Record


def predict(run: Path, inputs: Sequence[Path], out: Path) -> int:
    """Returns the number of masks written."""
    weights = run / "segmenter" / WEIGHTS_FILE
    if not weights.is_file():
        raise InputError(f"{run} has no trained segmenter: {weights} is missing.")
    images = _find_images(inputs, out)
    check_images([Record(image_id, path, ()) for image_id, path in images.items()])
    _protect_photos(images, out)

    with TemporaryDirectory() as scratch:
        listing = Path(scratch, "images.json")
        classes = read_checkpoint(weights)["meta"]["dataset_meta"]["classes"]
        write_json(listing, dict(classes=classes, images={i: str(p) for i, p in images.items()}))
        settings = dict(work_dir=scratch, load_from=str(weights), resume=False, test_evaluator=[])
        config = resolve(read_config(weights.with_name(CONFIG_FILE)), settings)
        config.test_dataloader.dataset = dict(
            type="PhotoListDataset", listing=str(listing), pipeline=config.test_pipeline
        )
        config.custom_hooks = [dict(type="PseudoLabelHook", out_dir=str(out))]
        config.default_hooks.progress = dict(type="ProgressHook", label="predict")
        runner.test(config)
    return len(images)


def _find_images(inputs: Sequence[Path], out: Path) -> dict[str, Path]:
    images: dict[str, Path] = {}
    for given in inputs:
        if not given.exists():
            raise InputError(f"{given} does not exist.")
        folder = given if given.is_dir() else given.parent
        paths = visible_files(given, IMAGE_SUFFIXES) if given.is_dir() else [given]
        if out.resolve().is_relative_to(given.resolve()):  # an earlier call's masks are no input
            paths = [path for path in paths if not is_our_mask(path)]
        if not paths:
            raise InputError(f"{given} holds no images.")
        for path in paths:
            other = images.setdefault(id_within(folder, path), path)
            if not other.samefile(path):
                raise InputError(f"{other} and {path} would share one mask. Rename one.")
    return images


def _protect_photos(images: dict[str, Path], out: Path) -> None:
    if any(path.is_file() for path in (out, *out.parents)):
        raise InputError(f"--out {out} cannot be a folder: a file is in the way.")
    sources = {path.resolve() for path in images.values()}
    for image_id in images:
        target = mask_path(out, image_id)
        if target.exists() and (target.resolve() in sources or not is_our_mask(target)):
            raise InputError(f"A mask would overwrite the image {target}. Choose another --out.")
