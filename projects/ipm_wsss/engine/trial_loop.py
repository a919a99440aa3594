"""MMEngine's epoch loop, for a model that only takes a measure on a few images of each class."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.runner import EpochBasedTrainLoop, Runner
from mmseg.registry import DATASETS, LOOPS

from ..models.base import unwrapped
from ..ranges import Count


@LOOPS.register_module()
class TrialLoop(EpochBasedTrainLoop):
    """The model predicts on at least `images` of each class that has so many, then concludes."""

    def __init__(self, runner: Runner, dataloader: dict, images: Count = 12) -> None:
        self.images, dataset = images, DATASETS.build(dataloader["dataset"])
        dataset.get_subset_(self.choose([*map(dataset.get_data_info, range(len(dataset)))]) or [0])
        super().__init__(runner, dict(dataloader, dataset=dataset), max_epochs=1)

    def choose(self, images: Sequence[dict]) -> list[int]:
        return some_of_each_class([each["tags"] for each in images], self.images)

    def run_epoch(self) -> None:
        super().run_epoch()
        unwrapped(self.runner.model).conclude()

    def run_iter(self, idx: int, data_batch: Any) -> None:
        self.runner.call_hook("before_train_iter", batch_idx=idx, data_batch=data_batch)
        unwrapped(self.runner.model).test_step(data_batch)
        self.runner.call_hook("after_train_iter", batch_idx=idx, data_batch=data_batch, outputs={})
        self._iter += 1


def some_of_each_class(tags: Sequence[Sequence[int]], count: int) -> list[int]:
    """Indices, spread evenly. Rare classes choose first, as their images serve the others too."""
    tagged, chosen = defaultdict(set), set[int]()
    for index, own in enumerate(tags):
        for tag in own:
            tagged[tag].add(index)
    for images in sorted(tagged.values(), key=len):
        chosen.update(evenly(sorted(images - chosen), max(0, count - len(images & chosen))))
    return sorted(chosen)


def evenly(indices: Sequence[int], count: int) -> list[int]:
    return [indices[int(i)] for i in np.linspace(0, len(indices) - 1, min(count, len(indices)))]
