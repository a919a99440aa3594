"""Wall time and peak memory of a command with all its processes."""

import subprocess
import time
from collections.abc import Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    gigabytes: float  # resident, summed over the processes


def measure(command: Sequence[object], quiet: bool = False) -> Usage:
    sink = subprocess.DEVNULL if quiet else None
    started, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        [str(word) for word in command], start_new_session=True, stdout=sink, stderr=sink
    )
    while True:
        try:
            process.wait(timeout=0.5)
            break
        except subprocess.TimeoutExpired:
            sizes = subprocess.run(["ps", "-o", "rss=", "-s", str(process.pid)], stdout=-1).stdout
            peak = max(peak, sum(map(int, sizes.split())))
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Usage(time.perf_counter() - started, peak * 1024 / 1e9)
