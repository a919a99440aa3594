"""Work on many files. Hashing and decoding let other threads run, so they gain from every core."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 4  # each may hold a decoded image


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in the items' order. One batch for each thread spares a hand-over for each."""
    listed, count = list(items), min(os.cpu_count() or 1, _MOST_THREADS)
    size = max(1, -(-len(listed) // count))
    batches = [listed[start : start + size] for start in range(0, len(listed), size)]
    with ThreadPoolExecutor(count) as pool:
        return [each for batch in pool.map(lambda b: [*map(work, b)], batches) for each in batch]
