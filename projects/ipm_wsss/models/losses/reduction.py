"""Means over the global batch."""

import torch
from mmengine.dist import all_reduce, get_world_size
from torch import Tensor


def global_mean(total: Tensor, count: Tensor | int) -> Tensor:
    """The sum of all ranks' `total` over the sum of their `count`; 0 where nothing counts.

    Averaging each rank's own mean would overweigh ranks with few valid pixels or samples.
    """
    exact = total.detach().double()
    sums = torch.stack([exact, torch.zeros_like(exact) + count])  # a copy would make a GPU wait
    all_reduce(sums)
    everyone, divisor = sums[0].to(total.dtype), sums[1].clamp_min(1).to(total.dtype)
    # The value is the global one. The gradient is this rank's, scaled for DDP's averaging.
    return (everyone + (total - total.detach()) * get_world_size()) / divisor


def mean_where(values: Tensor, where: Tensor) -> Tensor:
    return global_mean((values * where).sum(), where.sum())


def mean_of(values: Tensor) -> Tensor:
    return global_mean(values.sum(), values.numel())
