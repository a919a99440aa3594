"""The segmenter as a flat MMSegmentation config with weights, and the masks as a data set."""

import shutil
from pathlib import Path

from mmengine.config import Config
from PIL import ExifTags, Image

from ..engine.trained import trained_in
from ..errors import InputError
from ..store.files import write_text
from ..store.images import opened, read_photo
from ..store.masks import PALETTE, mask_path, write_mask
from ..store.run import Run
from ..store.seal import is_unedited
from ..store.shelf import WEIGHTS_FILE
from ..structures import Collection, Record

_CROP = (512, 512)


def write(run: Run, folder: Path, final: Path) -> None:
    """A run that stopped at its masks gives the data set alone."""
    collection = run.masked_images()
    for record in collection.training:
        _write_pair(record, run, folder / "dataset")
    write_text(folder / "dataset.py", _dataset_config(collection, final / "dataset").pretty_text)
    if run.has_trained():
        config, weights = trained_in(run)
        write_text(folder / "config.py", _inference_config(config).pretty_text)
        shutil.copyfile(weights, folder / WEIGHTS_FILE)


def _inference_config(trained: Config) -> Config:
    # MMSegInferencer insists on LoadImageFromFile. LoadPhoto then reads the file by our rules.
    pipeline = [dict(type="LoadImageFromFile"), *trained.test_pipeline]
    return Config(
        dict(
            custom_imports=trained.custom_imports,
            default_scope=trained.default_scope,
            model=trained.model,
            test_pipeline=pipeline,
            test_dataloader=dict(dataset=dict(pipeline=pipeline)),
            visualizer=dict(type="SegLocalVisualizer", name="visualizer"),
        )
    )


def _dataset_config(collection: Collection, root: Path) -> Config:
    """Only stock names, so that it needs nothing of ours."""
    classes = list(collection.classes)
    dataset = dict(
        type="BaseSegDataset",
        data_root=str(root.absolute()),
        data_prefix=dict(img_path="images", seg_map_path="masks"),
        metainfo=dict(classes=classes, palette=PALETTE[: len(classes)]),
        pipeline=[
            dict(type="LoadImageFromFile"),
            dict(type="LoadAnnotations"),
            dict(type="RandomResize", scale=(2048, 512), ratio_range=(0.5, 2.0), keep_ratio=True),
            dict(type="RandomCrop", crop_size=_CROP, cat_max_ratio=0.75),
            dict(type="RandomFlip", prob=0.5),
            dict(type="PackSegInputs"),
        ],
    )
    sampler = dict(type="InfiniteSampler", shuffle=True)
    loader = dict(batch_size=4, num_workers=2, sampler=sampler, dataset=dataset)
    return Config(dict(num_classes=len(classes), crop_size=_CROP, train_dataloader=loader))


def _write_pair(record: Record, run: Run, root: Path) -> None:
    """Every photo becomes an upright RGB JPEG, which all of MMSegmentation's loaders read alike."""
    if not record.image.is_file():
        raise InputError(f"{record.image} is gone. Give `run` the data's new place, then export.")
    photo, copy = root / "images" / f"{record.id}.jpg", mask_path(root / "masks", record.id)
    for path in (photo, copy):
        path.parent.mkdir(parents=True, exist_ok=True)
    if is_unedited(run.mask_file(record.id)):
        shutil.copyfile(run.mask_file(record.id), copy)
    else:  # an editor may have saved it in colours
        write_mask(copy, run.mask(record.id))
    with opened(record.image) as image:
        upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        plain = upright and (image.format, image.mode) == ("JPEG", "RGB")
    if plain:
        shutil.copyfile(record.image, photo)
    else:
        Image.fromarray(read_photo(record.image)[0]).save(photo, quality=95, subsampling=0)
