"""The process behind a review's Learn: `python -m ipm_wsss.cli.learner RUN LOG`.

It loads its libraries, which takes seconds, and then waits for a line on its input.
"""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from .process import exit_status


class _Watched(io.TextIOWrapper):
    """Progress bars write to a file only every half minute, but someone is watching this one."""

    def isatty(self) -> bool:
        return True


def learn_when_told(out: Path, log: Path) -> None:
    with suppress(Exception):  # it fails again below, where the log takes it
        for module in ("ipm_wsss.pipeline.run", "ipm_wsss.register"):
            import_module(module)
    if not sys.stdin.readline():  # the review has ended
        return
    sys.stdout.flush()
    with log.open("ab") as file:  # not a pipe, which would break if the review were killed
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    sys.stderr = _Watched(sys.stderr.buffer, "utf-8", "backslashreplace", write_through=True)

    from ..pipeline.again import recalled
    from ..pipeline.run import run
    from ..store.run import MASKS

    data, choices, arguments = recalled(out)
    run(data, out, choices, until=MASKS, **arguments)


if __name__ == "__main__":
    sys.exit(exit_status(lambda: learn_when_told(*map(Path, sys.argv[1:]))))
