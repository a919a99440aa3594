"""The segmenter as a flat MMSegmentation config with weights, and the masks as a data set."""

import shutil
from pathlib import Path

from mmengine.config import Config

from ..engine.trained import trained_in
from ..errors import InputError
from ..store.files import write_text
from ..store.masks import PALETTE, mask_path
from ..store.run import Run
from ..store.shelf import WEIGHTS_FILE
from ..structures import Collection
from .source import Source

_CROP, _SCALE = (512, 512), (2048, 512)


def write(source: Source, folder: Path, final: Path) -> None:
    """Predictions, and a run that stopped at its masks, give the data set alone."""
    lists: dict[str, list[str]] = {"train.txt": [], "val.txt": []}
    for record, is_val in source.split_records():
        name = record.id.strip()  # as MMSegmentation reads a line of its lists
        if (mask := mask_path(folder / "dataset/masks", name)).exists():
            raise InputError(f"{record.image} would have another photo's mask. Rename it.")
        source.copy_mask(record, mask)
        source.copy_photo(record, folder / "dataset/images" / f"{name}.jpg")
        lists["val.txt" if is_val else "train.txt"].append(f"{name}\n")
    for file, lines in lists.items():
        write_text(folder / file, "".join(lines))
    config = _dataset_config(source.collection, final.absolute(), bool(lists["val.txt"]))
    write_text(folder / "dataset.py", config.pretty_text)
    if not source.is_predicted and (run := Run(source.run)).has_trained():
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


def _dataset_config(collection: Collection, root: Path, validates: bool) -> Config:
    """Only stock names, so that it needs nothing of ours."""
    first, end = int(not collection.has_background), len(collection.classes)
    dataset = dict(
        type="BaseSegDataset",
        data_root=str(root),
        data_prefix=dict(img_path="dataset/images", seg_map_path="dataset/masks"),
        metainfo=dict(classes=list(collection.classes[first:]), palette=PALETTE[first:end]),
        reduce_zero_label=not collection.has_background,
    )
    photo, mask, pack = (
        dict(type=name) for name in ("LoadImageFromFile", "LoadAnnotations", "PackSegInputs")
    )
    augment = [
        dict(type="RandomResize", scale=_SCALE, ratio_range=(0.5, 2.0), keep_ratio=True),
        dict(type="RandomCrop", crop_size=_CROP, cat_max_ratio=0.75),
        dict(type="RandomFlip", prob=0.5),
    ]
    resize = dict(type="Resize", scale=_SCALE, keep_ratio=True)
    train = dict(
        batch_size=4,
        num_workers=2,
        sampler=dict(type="InfiniteSampler", shuffle=True),
        dataset=dict(dataset, ann_file="train.txt", pipeline=[photo, mask, *augment, pack]),
    )
    val = dict(
        batch_size=1,
        num_workers=2,
        sampler=dict(type="DefaultSampler", shuffle=False),
        dataset=dict(dataset, ann_file="val.txt", pipeline=[photo, resize, mask, pack]),
    )
    return Config(
        dict(
            num_classes=end - first,
            crop_size=_CROP,
            train_dataloader=train,
            val_dataloader=val if validates else None,
            val_evaluator=dict(type="IoUMetric", iou_metrics=["mIoU"]) if validates else None,
        )
    )
