"""The MMEngine data set of tagged images."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from mmengine.dataset import BaseDataset
from mmseg.registry import DATASETS

from ..errors import InputError, require_no_loop, unknown
from ..ranges import Count
from ..store.listing import LISTING_FILE, read_listing
from ..store.masks import PALETTE
from .class_order import keeping_values
from .readers import ReadOptions, read_collection

VOC2012 = "data/VOCdevkit/VOC2012"


@DATASETS.register_module()
class TaggedImageDataset(BaseDataset):
    """The training images with their tags or, with `split="val"`, the held-out ones without.

    Args:
        data_root, tags_file: What `ipm-wsss run` takes as DATA and --tags.
        reading: Its options for reading them, by the names of `ReadOptions`.
        tile: Its --tile: the side of the windows that larger images are worked on in.
        inputs: The folders of earlier stages, by the names that transforms know them by.
        classes: Names by mask value, which keep their values. Others come after them.
        corrections: Image ids, each with the file of what a person marked in it.
    """

    def __init__(
        self,
        data_root: str = VOC2012,
        tags_file: str | None = None,
        pipeline: Sequence[dict] = (),
        split: Literal["train", "val"] = "train",
        inputs: dict[str, str] | None = None,
        classes: Sequence[str] | None = None,
        reading: dict | None = None,
        tile: Count | None = None,
        corrections: Sequence[tuple[str, str]] = (),
    ) -> None:
        self._corrections = dict(corrections)
        data, self._inputs = Path(data_root), dict(inputs or {})
        require_no_loop(data, tags_file)
        if data.name == LISTING_FILE:
            collection = read_listing(data)[0]
        else:
            tags, options = Path(tags_file) if tags_file else None, ReadOptions.among(reading or {})
            collection = read_collection(data, tags, options=options)
            collection = keeping_values(collection, classes or (), data)
        if collection.problems:
            raise InputError.listing(collection.problems)
        splits = dict(train=collection.training, val=collection.held_out)
        if split not in splits:
            raise unknown("split", split, splits)
        self._records = splits[split]
        if not self._records:
            raise InputError(
                f"{data_root} has no held-out images, from a val.txt or a split column."
            )
        classes, self._tile = list(collection.classes), tile
        self.has_background = collection.has_background
        metainfo: dict = dict(classes=classes, palette=PALETTE[: len(classes)])
        metainfo |= {} if self.has_background else dict(has_background=False)
        # Serialising would run a full garbage collection, to share a few bytes an image.
        super().__init__(metainfo=metainfo, pipeline=list(pipeline), serialize_data=False)

    def load_data_list(self) -> list[dict]:
        return [
            dict(
                image_id=record.id,
                img_path=str(record.image),
                tags=record.tags,
                inputs=self._inputs,
                has_background=self.has_background,
                tile=self._tile,
                correction=self._corrections.get(record.id),
            )
            for record in self._records
        ]

    def __getitem__(self, index: int | tuple[int, int]) -> dict[str, Any]:
        """An (index, seed) pair gives the same augmentation in any worker of any rank."""
        if not isinstance(index, tuple):
            return super().__getitem__(index)
        position, seed = index
        with numpy_seeded(seed):
            sample = super().__getitem__(position)
        sample["data_samples"].set_metainfo(dict(seed=seed))
        return sample


@contextmanager
def numpy_seeded(seed: int) -> Iterator[None]:
    # The global generator, because MMSegmentation's own transforms draw from it.
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)
