"""Learn: the run's own command up to the masks, in another process, and how far it has come."""

import os
import re
import subprocess
import sys
from pathlib import Path
from threading import Lock
from typing import Any

from ..errors import InputError
from ..store.files import write_bytes

_LEARNER = (sys.executable, "-m", "ipm_wsss.cli.learner")
_LOG = "logs/learn.log"
_PROGRESS = re.compile(r"\[(\d+)/(\d+)\] ([^:\r\n]+): +(?:(\d+)%|already done)")


class Learning:
    def __init__(self, run: Path) -> None:
        self._run, self._log, self._lock = run.absolute(), run.absolute() / _LOG, Lock()
        self._process: subprocess.Popen | None = None
        self._waiting: subprocess.Popen | None = None
        self._stopped = False

    def get_ready(self) -> None:
        """Have the next process load its libraries while the person is still editing."""
        with self._lock:
            if not _is_alive(self._process):
                self._waiting = self._next()

    def start(self) -> None:
        with self._lock:
            if _is_alive(self._process):
                raise InputError("The run is learning already.")
            write_bytes(self._log, b"")
            process = self._next()
            assert process.stdin
            with process.stdin:
                process.stdin.write(b"\n")
            self._process, self._waiting, self._stopped = process, None, False

    def stop(self) -> None:
        """The earlier results stay in place, and the next Learn goes on from here."""
        with self._lock:
            self._stopped |= _is_alive(self._process)
            for process in filter(None, (self._process, self._waiting)):
                with process:  # waits for its end
                    process.terminate()

    def status(self) -> dict[str, Any]:
        """`state` is idle, running, done, stopped or failed."""
        if self._process is None:
            return dict(state="idle")
        code = self._process.poll()
        if code == 0 or (code and self._stopped):
            return dict(state="stopped" if code else "done")
        said = self._log.read_text("utf-8", "replace") if self._log.is_file() else ""
        if code is None:
            return dict(state="running", **progress_in(said))
        if message := f"\n{said}".partition("\nerror: ")[2]:
            return dict(state="failed", message=message.strip())
        last = "It was killed." if code < 0 else said.strip().rpartition("\n")[2]
        return dict(state="failed", message=f"{last}\nAll that it said is in {self._log}.")

    def _next(self) -> subprocess.Popen:
        if self._waiting and _is_alive(self._waiting):
            return self._waiting
        return subprocess.Popen(
            [*_LEARNER, self._run, self._log],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={k: v for k, v in os.environ.items() if not k.startswith("TQDM_")},
        )


def _is_alive(process: subprocess.Popen | None) -> bool:
    return process is not None and process.poll() is None


def progress_in(said: str) -> dict[str, Any]:
    """The stage that a run's output has reached, and the share of all stages that is done."""
    if not (lines := _PROGRESS.findall(said)):
        return dict(stage="checking the inputs", share=0)
    position, count, stage, percent = lines[-1]
    share = (int(position) - 1 + int(percent or 100) / 100) / int(count)
    return dict(stage="the report" if share == 1 else stage, share=share)
