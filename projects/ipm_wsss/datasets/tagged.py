"""MMEngine data sets of tagged images."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.dataset import BaseDataset
from mmseg.registry import DATASETS

from ..errors import InputError
from ..store.files import read_json
from ..store.images import PALETTE
from ..structures import Record
from .voc import VocFolder


class TaggedImageDataset(BaseDataset):
    """Any reader's records, with the class names in `metainfo`."""

    def __init__(
        self, records: Sequence[Record], classes: Sequence[str], pipeline: Sequence[dict]
    ) -> None:
        self._records = records
        metainfo = dict(classes=list(classes), palette=PALETTE[: len(classes)])
        super().__init__(metainfo=metainfo, pipeline=list(pipeline))

    def load_data_list(self) -> list[dict]:
        return [
            dict(image_id=record.id, img_path=str(record.image), tags=record.tags)
            for record in self._records
        ]

    def __getitem__(self, index: int | tuple[int, int]) -> dict[str, Any]:
        """An (index, seed) pair gives the same augmentation in any worker of any rank."""
        if not isinstance(index, tuple):
            return super().__getitem__(index)
        position, seed = index
        with _numpy_seeded(seed):
            sample = super().__getitem__(position)
        sample["data_samples"].set_metainfo(dict(seed=seed))
        return sample


@DATASETS.register_module()
class VocTagDataset(TaggedImageDataset):
    """A VOC folder's training images with their tags or, given `split`, that list without."""

    def __init__(
        self, data_root: str, pipeline: Sequence[dict] = (), split: str | None = None
    ) -> None:
        folder = VocFolder(data_root)
        records = folder.held_out_records(split) if split else folder.tagged_records()
        if not records:
            raise InputError(f"Every image in the {split} list of {data_root} is trained on.")
        super().__init__(records, folder.classes, pipeline)


@DATASETS.register_module()
class PhotoListDataset(TaggedImageDataset):
    """Images to predict, from a JSON file: {"classes": [names], "images": {id: path}}."""

    def __init__(self, listing: str, pipeline: Sequence[dict] = ()) -> None:
        content = read_json(Path(listing))
        records = [Record(name, Path(path), ()) for name, path in content["images"].items()]
        super().__init__(records, content["classes"], pipeline)


@contextmanager
def _numpy_seeded(seed: int) -> Iterator[None]:
    # The global generator, because MMSegmentation's own transforms draw from it.
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)
