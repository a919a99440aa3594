"""Does what is left of one stage."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..datasets.readers.listing import write_listing
from ..engine.config import resolve, set_num_classes
from ..engine.pseudo_label_hook import OUTPUT_PATHS
from ..engine.resume_hook import RESUME_FILE
from ..engine.weights_hook import CONFIG_FILE
from ..store.files import write_text
from ..store.run_folder import RunFolder
from ..store.weights import WEIGHTS_FILE
from ..structures import Collection, Record
from .launch import launch
from .plan import Stage


def records_of(stage: Stage, collection: Collection) -> list[Record]:
    return collection.held_out if stage.name == "validation" else collection.training


def records_left(stage: Stage, collection: Collection, run: Path) -> list[Record]:
    """Files are written whole or not at all, so one that exists is finished."""
    folder, records = run / stage.name, records_of(stage, collection)
    if stage.action == "train":
        return [] if (folder / WEIGHTS_FILE).exists() else records
    return [r for r in records if not os.path.exists(OUTPUT_PATHS[stage.output](folder, r.id))]


def run_stage(
    stage: Stage, collection: Collection, stored: RunFolder, nproc: int, progress: dict
) -> None:
    started, run = time.monotonic(), stored.path.absolute()
    if records := records_left(stage, collection, run):
        with TemporaryDirectory() as scratch:
            listing = write_listing(Path(scratch), collection.classes, records, records)
            work_dir = run / stage.name if stage.action == "train" else run / "logs" / stage.name
            folders = dict(data_root=str(listing), run_dir=str(run), work_dir=str(work_dir))
            config = resolve(stage.config, dict(folders, resume=stage.action == "train"))
            config.default_hooks.progress = dict(type="ProgressHook", **progress)
            config.test_evaluator = []
            if config.get("test_pipeline"):  # a segmentor, of which only the masks are wanted
                config.model.test_cfg = dict(config.model.test_cfg or {}, logits=False)
            launch(stage.action, config, nproc)
    stored.finish(stage.name, time.monotonic() - started)


def tidy_training(stage: Stage, classes: Sequence[str], run: Path, data: dict[str, object]) -> None:
    """Leave a config that names the user's own data and today's test settings, and no more."""
    config = resolve(stage.config, dict(data, run_dir=str(run.absolute())))
    set_num_classes(config.model, len(classes))
    write_text(run / stage.name / CONFIG_FILE, config.pretty_text)
    (run / stage.name / RESUME_FILE).unlink(missing_ok=True)
