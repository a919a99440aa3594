"""MMEngine's epoch loop, for a head that is solved for rather than descended to."""

from typing import Any

from mmengine.runner import EpochBasedTrainLoop
from mmseg.registry import LOOPS

from ..models.base import unwrapped
from .read_ahead import reading_ahead


@LOOPS.register_module()
class ClosedFormLoop(EpochBasedTrainLoop):
    """Each epoch shows the model's `head` every image's stored features, then lets it solve."""

    def run_epoch(self) -> None:
        head = unwrapped(self.runner.model).head
        head.begin()
        self.runner.call_hook("before_train_epoch")
        with reading_ahead(iter(self.dataloader)) as batches:
            for index, batch in enumerate(batches):
                self.run_iter(index, batch)
        self.runner.call_hook("after_train_epoch")
        self._epoch += 1
        head.solve(last=self.epoch == self.max_epochs)

    def run_iter(self, idx: int, data_batch: Any) -> None:
        self.runner.call_hook("before_train_iter", batch_idx=idx, data_batch=data_batch)
        model = unwrapped(self.runner.model)
        batch = model.data_preprocessor.cast_data(data_batch)
        for features, sample in zip(batch["inputs"], batch["data_samples"], strict=True):
            model.head.observe(features, sample.attention.to(features.device), sample.tags)
        self.runner.call_hook("after_train_iter", batch_idx=idx, data_batch=data_batch, outputs={})
        self._iter += 1
