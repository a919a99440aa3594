"""The order of training samples, which does not depend on the number of ranks."""

from collections.abc import Iterator, Sized
from itertools import count, islice

import numpy as np
from mmengine.dist import get_dist_info
from mmseg.registry import DATA_SAMPLERS
from torch.utils.data import Sampler


@DATA_SAMPLERS.register_module()
class GlobalBatchSampler(Sampler):
    """This rank's share of each global batch, as endless (index, augmentation seed) pairs.

    Shares may be unequal: the losses weigh every sample of the global batch alike.
    """

    def __init__(self, dataset: Sized, batch_size: int, seed: int) -> None:
        self.size, self.batch_size, self.seed = len(dataset), batch_size, seed
        self.rank, self.world_size = get_dist_info()
        self._skipped = 0

    def skip(self, samples: int) -> None:
        """MMEngine's way to resume without loading the samples already seen."""
        self._skipped += samples

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return islice(self._draws(), self._skipped, None)

    def __len__(self) -> int:
        return self.size

    def _draws(self) -> Iterator[tuple[int, int]]:
        used = max(self.size // self.batch_size, 1) * self.batch_size
        for epoch in count():
            generator = np.random.default_rng([self.seed, epoch])
            order = np.resize(generator.permutation(self.size), used)
            draws = np.stack([order, generator.integers(2**32, size=used)], axis=1)
            for batch in draws.reshape(-1, self.batch_size, 2):
                yield from map(tuple, batch[self.rank :: self.world_size].tolist())
