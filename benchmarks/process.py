"""Wall time and peak memory, of a command with all its processes or of a function."""

import multiprocessing
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from statistics import median
from threading import Event, Thread
from typing import Any, NamedTuple

import torch

_ENOUGH_SECONDS = 20  # work that has taken this long is not repeated
_NO_WARMING_SECONDS = 120  # far more than any first call loses


class Usage(NamedTuple):
    times: list[float]
    gigabytes: float  # resident, summed over the processes

    @property
    def seconds(self) -> float:
        return median(self.times)

    def __str__(self) -> str:
        spread = f" ({min(self.times):.3g} to {max(self.times):.3g})" * (len(self.times) > 1)
        return (
            f"{self.seconds:.{4 if self.seconds >= 999 else 3}g} s{spread}, {self.gigabytes:.1f} GB"
        )


def measure(*command: object, repeats: int = 1) -> Usage:
    words, peaks = [str(word) for word in command], [0]
    return Usage(_repeated(lambda: _watched(words, peaks), repeats), max(peaks) * 1024 / 1e9)


def measure_call(prepare: Callable[[], Callable[[], object]], repeats: int = 5) -> Usage:
    """Of the function that `prepare` returns, in a process of its own, once it is warm."""
    return in_own_process(_call, prepare, repeats)


def in_own_process(function: Callable, *arguments: object) -> Any:
    """This process must not compute: OpenMP's threads do not survive a later fork."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def _call(prepare: Callable[[], Callable[[], object]], repeats: int) -> Usage:
    work = prepare()

    def finished() -> None:
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()

    times = _repeated(finished, 1)
    if times[0] < _NO_WARMING_SECONDS:  # a first call may convert a network
        times = _repeated(finished, repeats)
    return Usage(times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024e-9)


def _repeated(work: Callable[[], object], repeats: int) -> list[float]:
    times: list[float] = []
    while len(times) < repeats and sum(times) < _ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return times


def _watched(command: Sequence[str], sizes: list[int]) -> None:
    """Runs `command`, and adds its kilobytes to `sizes` as it goes."""
    done = Event()
    pipes = dict(stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    process = subprocess.Popen(command, start_new_session=True, **pipes)

    def watch() -> None:
        while not done.wait(0.5):
            listed = subprocess.run(["ps", "-o", "rss=", "-s", str(process.pid)], stdout=-1).stdout
            sizes.append(sum(map(int, listed.split())))

    Thread(target=watch, daemon=True).start()
    errors = process.communicate()[1]
    done.set()
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{errors[-2000:]}")
