"""A run's folder, and its manifest of what each stage was made from."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from .files import read_json, write_json

RUN_FORMAT = 1
_MANIFEST = "run.json"


class RunFolder:
    """Each stage owns the subfolder of its name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stages: dict[str, dict] = {}
        if (path / _MANIFEST).exists():
            try:
                manifest = read_json(path / _MANIFEST)
                version, self._stages = manifest["ipm_wsss_run_format"], manifest["stages"]
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{path / _MANIFEST} is not the manifest of a run.") from error
            if version > RUN_FORMAT:
                raise InputError(f"{path} was written by a newer ipm-wsss. Upgrade to open it.")
        elif path.is_file() or any(not p.name.startswith(".") for p in path.glob("*")):
            # Stages clear their folders, which must never hit someone's own `masks`.
            raise InputError(f"{path} holds other files than a run's. Choose a new folder.")

    def is_done(self, stage: str, fingerprint: str) -> bool:
        return self._matches(stage, fingerprint) and "seconds" in self._stages[stage]

    def seconds(self, stage: str) -> float:
        return self._stages[stage]["seconds"]

    def begin(self, stage: str, fingerprint: str) -> None:
        """Keep what an interrupted try with this fingerprint left; clear anything else."""
        if not self._matches(stage, fingerprint):
            self._stages.pop(stage, None)
            self.save()
            if (self.path / stage).exists():
                shutil.rmtree(self.path / stage)
        self._stages[stage] = dict(fingerprint=fingerprint)
        self.save()

    def finish(self, stage: str, seconds: float) -> None:
        self._stages[stage]["seconds"] = round(seconds, 1)
        self.save()

    def save(self) -> None:
        write_json(self.path / _MANIFEST, dict(ipm_wsss_run_format=RUN_FORMAT, stages=self._stages))

    def _matches(self, stage: str, fingerprint: str) -> bool:
        stored = self._stages.get(stage, {}).get("fingerprint")
        return stored == fingerprint and (self.path / stage).is_dir()


@contextmanager
def open_run(path: Path) -> Iterator[RunFolder]:
    """The run at `path`, new or not, for this process alone."""
    RunFolder(path)  # refuse someone's folder before putting a lock file in it
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / ".lock", timeout=0).acquire()
    except Timeout as error:
        raise InputError(f"Another run is working in {path}.") from error
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}.") from error
    with lock:
        run = RunFolder(path)
        run.save()
        yield run
