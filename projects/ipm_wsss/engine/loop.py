"""MMEngine's training loop, with one global batch and a length in epochs."""

from collections.abc import Iterator

from mmengine.dist import get_dist_info
from mmengine.runner import IterBasedTrainLoop, Runner
from mmseg.registry import DATASETS, LOOPS
from torch import nn

from ..errors import InputError
from ..ranges import Count, Positive, Whole
from .read_ahead import reading_ahead


@LOOPS.register_module()
class GlobalBatchTrainLoop(IterBasedTrainLoop):
    """Reads the data loader's `batch_size` as the total over all ranks.

    Args:
        epochs: Each of floor(images / batch) steps.
        min_iters: Keeps a small data set from being trained for only a handful of steps.
        max_iters: The exact number of steps, whatever the other two say.
        val_interval: The steps between two validations. None does not validate.
        read_ahead: For a very light model. Without loader workers, a thread reads the data.
    """

    def __init__(
        self,
        runner: Runner,
        dataloader: dict,
        epochs: Positive = 1,
        min_iters: Whole = 1,
        max_iters: Count | None = None,
        val_interval: Count | None = None,
        read_ahead: bool = False,
    ) -> None:
        batch_size, (rank, world_size) = dataloader["batch_size"], get_dist_info()
        if batch_size < world_size:
            raise InputError(
                f"A batch of {batch_size} cannot be shared among {world_size} processes. "
                "Use fewer, or raise train_dataloader.batch_size."
            )
        dataset = DATASETS.build(dataloader["dataset"])
        if max_iters is None:
            max_iters = max(round(epochs * (len(dataset) // batch_size)), min_iters, 1)
        share = dict(
            dataloader,
            dataset=dataset,
            batch_size=len(range(rank, batch_size, world_size)),
            sampler=dict(type="GlobalBatchSampler", batch_size=batch_size),
        )
        super().__init__(runner, share, max_iters, val_interval=val_interval or max_iters)
        self.read_ahead = read_ahead and not self.dataloader.num_workers

    def run(self) -> nn.Module:
        if not self.read_ahead:
            return super().run()
        self.dataloader_iterator: Iterator
        with reading_ahead(self.dataloader_iterator) as self.dataloader_iterator:
            return super().run()
