"""For a model so light that reading its data takes as long as a step: one core does each."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch

_BATCHES = 3


class _Ahead:
    def __init__(self, batches: Iterator, pool: ThreadPoolExecutor) -> None:
        self._batches, self._pool, self._coming = batches, pool, deque[Future]()

    def __iter__(self) -> "_Ahead":
        return self

    def __next__(self) -> Any:
        while len(self._coming) <= _BATCHES:
            self._coming.append(self._pool.submit(next, self._batches))
        return self._coming.popleft().result()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batches, name)  # a resumed loop skips before it takes its first batch


@contextmanager
def reading_ahead(batches: Iterator) -> Iterator[Any]:
    """`batches`, read in a thread. Meanwhile torch computes in a single one."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield _Ahead(batches, pool)
    finally:
        torch.set_num_threads(threads)
