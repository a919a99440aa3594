"""A run's folder, and its manifest of what each stage was made from."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from .files import RUN_MANIFEST, read_json, remove_scratch_files, write_json

RUN_FORMAT = 1
METRICS_FILE, REPORT_FILE, SUSPECTS_FILE = "metrics.json", "report.html", "suspects.csv"
CLASSES_FILE = "classes.txt"


class RunFolder:
    """Each stage owns the subfolder of its name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stages: dict[str, dict] = {}
        if (path / RUN_MANIFEST).exists():
            try:
                manifest = read_json(path / RUN_MANIFEST)
                version, self._stages = manifest["ipm_wsss_run_format"], manifest["stages"]
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{path / RUN_MANIFEST} is not the manifest of a run.") from error
            if version > RUN_FORMAT:
                raise InputError(f"{path} was written by a newer ipm-wsss. Upgrade to open it.")
        elif path.is_file() or any(not p.name.startswith(".") for p in path.glob("*")):
            # Stages clear their folders, which must never hit someone's own `masks`.
            raise InputError(f"{path} holds other files than a run's. Choose a new folder.")

    def is_done(self, stage: str, fingerprint: str) -> bool:
        return self._matches(stage, fingerprint) and self._stages[stage]["done"]

    def seconds(self, stage: str) -> float:
        return self._stages.get(stage, {}).get("seconds", 0)

    def is_empty(self) -> bool:
        return not self._stages

    def drop_outdated(self, fingerprints: dict[str, str]) -> None:
        """Delete each stage that was made from something else, and all that was made from it."""
        outdated = {
            name
            for name, entry in self._stages.items()
            if entry["fingerprint"] != fingerprints.get(name, entry["fingerprint"])
        }
        while later := {n for n, e in self._stages.items() if outdated & {*e["reads"]}} - outdated:
            outdated |= later
        for name in outdated:  # if killed among the deletions, none must still count as made
            self._stages[name].update(fingerprint="", done=False)
        self.save()
        for name in outdated:
            self._delete(name)
            del self._stages[name]
        self.save()

    def begin(self, stage: str, fingerprint: str, reads: Collection[str]) -> None:
        """What an interrupted try left stays."""
        if stage not in self._stages and any((self.path / stage).glob("*")):
            raise InputError(f"{self.path / stage} was not made by this run. Move it away.")
        self._stages[stage] = dict(fingerprint=fingerprint, reads=sorted(reads), done=False)
        self.save()
        remove_scratch_files(self.path / stage)

    def finish(self, stage: str, seconds: float) -> None:
        self._stages[stage].update(done=True, seconds=round(seconds, 1))
        self.save()

    def drop_cache(self, stage: str) -> None:
        """Free a stage's disk space. The stages made from it stay valid."""
        if stage in self._stages:
            self._stages[stage]["done"] = False
            self.save()
            self._delete(stage)

    def save(self) -> None:
        manifest = dict(ipm_wsss_run_format=RUN_FORMAT, stages=self._stages)
        write_json(self.path / RUN_MANIFEST, manifest)

    def _matches(self, stage: str, fingerprint: str) -> bool:
        stored = self._stages.get(stage, {}).get("fingerprint")
        return stored == fingerprint and (self.path / stage).is_dir()

    def _delete(self, stage: str) -> None:
        for folder in self.path.iterdir():  # not a path built from the manifest, which is input
            if folder.name == stage:
                shutil.rmtree(folder)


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
