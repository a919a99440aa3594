"""A run's folder, for all that only read it."""

from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import AcquireReturnProxy, FileLock, Timeout

from ..errors import InputError
from ..structures import Cam, Collection
from . import journal
from .files import RUN_MANIFEST, damaged, is_run, is_whole, read_json, reading
from .images import Pixels
from .listing import LISTING_FILE, read_listing
from .masks import mask_path, read_painted_mask
from .shelf import CONFIG_FILE, RECORDS, WEIGHTS_FILE

RUN_FORMAT = 2
SEEDS, MASKS, SEGMENTER, VALIDATION = "seeds", "masks", "segmenter", "validation"
DRAFTS, LESSONS, SAM = "drafts", "lessons", "sam"
CORRECTIONS, UNFINISHED, REPLACED, SET_ASIDE = "corrections", "unfinished", "replaced", "set_aside"
METRICS_FILE, REPORT_FILE, SUSPECTS_FILE = "metrics.json", "report.html", "suspects.csv"
CLASSES_FILE = "classes.txt"


class Run:
    """A folder that `tools/` filled by hand has no manifest, and offers only what it trained."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if (path / journal.JOURNAL_FILE).exists():  # a run was killed as it replaced its results
            with locked(path, seconds=5):
                journal.finish(path)
        self.manifest = read_manifest(path)

    @cached_property
    def collection(self) -> Collection:
        if not (self.path / LISTING_FILE).is_file():
            state = "has no results yet" if self.manifest else "is not the folder of a run"
            raise InputError(f"{self.path} {state}.")
        return read_listing(self.path / LISTING_FILE)[0]

    @property
    def has_background(self) -> bool:
        return not (self.path / LISTING_FILE).is_file() or self.collection.has_background

    def masked_images(self) -> Collection:
        for record in self.collection.training:
            if not self.mask_file(record.id).is_file():
                raise InputError(f"{self.path} has no mask for {record.id}. Finish the run first.")
        return self.collection

    def folder(self, stage: str) -> Path:
        return self.path / stage

    def mask_file(self, image_id: str, stage: str = MASKS) -> Path:
        return mask_path(self.folder(stage), image_id)

    def mask(self, image_id: str, stage: str = MASKS) -> Pixels:
        return read_painted_mask(self.mask_file(image_id, stage))

    def cam(self, image_id: str, stage: str = SEEDS) -> Cam:
        from .cams import cam_path, read_cam  # it needs torch, which exporting masks does not

        return read_cam(cam_path(self.folder(stage), image_id))

    def has_trained(self, stage: str = SEGMENTER) -> bool:
        return (self.folder(stage) / WEIGHTS_FILE).is_file()

    def trained(self, stage: str = SEGMENTER) -> tuple[Path, Path]:
        """The files of the config and of the weights."""
        weights = self.folder(stage) / WEIGHTS_FILE
        if not self.has_trained(stage):
            raise InputError(f"{self.path} has no trained {stage}: {weights} is missing.")
        if not is_whole(weights):
            raise damaged(weights)
        return weights.with_name(CONFIG_FILE), weights


def read_manifest(path: Path) -> dict[str, Any]:
    """Empty if there is none."""
    file = path / RUN_MANIFEST
    if not file.exists():
        return {}
    with reading(file, "If it is a run's, delete it, and give that run's whole command again."):
        manifest = read_json(file)
        if manifest["ipm_wsss_run_format"] > RUN_FORMAT:
            raise InputError(f"{path} was written by a newer ipm-wsss. Upgrade to open it.")
    return manifest


def refuse_folder_of_a_run(path: Path) -> None:
    """As a place to write to: `path` must not lie in a run's masks, for example."""
    place = path.resolve()
    for folder in (place, *place.parents):
        run, name = folder.parent, folder.name
        if is_run(run) and (
            name
            in (SEEDS, MASKS, SEGMENTER, VALIDATION, CORRECTIONS, UNFINISHED, REPLACED, SET_ASIDE)
            or (run / RECORDS / f"{name}.json").exists()
            or name in read_manifest(run).get("stages", ())
        ):
            raise InputError(f"{folder} holds a run's own results. Choose another --out.")


def locked(path: Path, seconds: float = 0) -> AcquireReturnProxy:
    """The run's lock, acquired. Leaving its `with` block releases it."""
    lock = FileLock(path / ".lock", timeout=seconds)
    try:
        return lock.acquire()
    except Timeout as error:
        raise InputError(f"Another run is working in {path}.") from error
