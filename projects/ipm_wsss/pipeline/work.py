"""Does one job: a stage's config on the images that it has left."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mmengine.config import Config

from ..datasets.sparing import judged_on
from ..engine.config import changed
from ..store.corrections import Corrections
from ..store.files import write_bytes, write_text
from ..store.listing import LISTING_FILE, listing_text
from ..store.run import MASKS
from ..store.workshop import Workshop
from ..structures import Collection
from .jobs import Job
from .launch import launch


@dataclass(frozen=True)
class Worker:
    shop: Workshop
    collection: Collection
    corrections: Corrections
    folders: Mapping[str, Path]  # of every stage, wherever its newest result is
    truth: Path
    nproc: int

    def do(self, job: Job, label: str, later_work: float) -> None:
        name, current, started = job.stage.name, self.shop.current, time.monotonic()
        known = current.made(name).digests
        digests = {file: known[file] for file in job.reusable if file in known}
        job.shelf.begin(name, replace(job.wanted, digests=digests), job.intact)
        for file in job.reusable:
            write_bytes(self.folders[name] / file, (current.folder(name) / file).read_bytes())
        if job.records:
            with TemporaryDirectory() as scratch:
                config = self._config(job, Path(scratch, LISTING_FILE))
                config.default_hooks.progress = dict(
                    type="ProgressHook", label=label, later_work=later_work
                )
                launch(job.stage.action, config, self.nproc)
        if name == MASKS and job.shelf is current:  # or an edit would pass for our own work
            self.corrections.keep_late_edits()
        job.shelf.finish(name, time.monotonic() - started if job.records else None)

    def _config(self, job: Job, listing: Path) -> Config:
        stage = job.stage
        part: dict = dict(held_out=judged_on(self.collection))
        part["held_out" if stage.held_out else "training"] = job.records
        write_text(listing, listing_text(replace(self.collection, **part)))
        settings: dict = {
            f"{n}_dir": self.folders[n].absolute() for n in (*stage.reads, stage.name)
        }
        settings |= dict(data_root=listing, run_dir=self.shop.path.absolute())
        config = changed(stage.config, settings)
        if stage.corrected:
            reader = config.train_dataloader.dataset if stage.teaches else config.test_output
            reader.corrections = list(self.corrections.files().items())
        if stage.action == "train":
            config.resume, config.default_hooks.weights.with_config = True, False
            if config.default_hooks.checkpoint:
                config.default_hooks.checkpoint.save_last = False
            if config.get("val_evaluator"):
                config.val_evaluator.truth = str(self.truth)
            return config
        config.test_evaluator = []  # the run scores what was stored
        if config.get("test_pipeline"):  # a segmentor, of which only the masks are wanted
            config.model.test_cfg = dict(config.model.test_cfg or {}, logits=False)
        if stage.output == "cams":
            config.model.test_cfg = dict(config.model.get("test_cfg") or {}, mask=False)
        return config
