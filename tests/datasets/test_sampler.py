from itertools import islice

import pytest

from ipm_wsss.datasets.sampler import GlobalBatchSampler


def batches(size, batch_size, world_size, steps):
    merged = [set() for _ in range(steps)]
    for rank in range(world_size):
        sampler = GlobalBatchSampler(range(size), batch_size, seed=3)
        sampler.rank, sampler.world_size = rank, world_size
        draws = iter(sampler)
        for batch in merged:
            batch.update(islice(draws, len(range(rank, batch_size, world_size))))
    return merged


@pytest.mark.parametrize("world_size", [2, 3, 4, 10])
@pytest.mark.parametrize("size", [3, 10, 25])
def test_global_batches_do_not_depend_on_the_ranks(size, world_size):
    alone = batches(size, 10, 1, steps=6)
    assert all(len(batch) == 10 for batch in alone)
    assert batches(size, 10, world_size, steps=6) == alone


def test_an_epoch_repeats_no_image_and_the_next_differs():
    first, second, third, _ = ({index for index, _ in batch} for batch in batches(25, 10, 1, 4))
    assert len(first | second) == 20
    assert third != first
