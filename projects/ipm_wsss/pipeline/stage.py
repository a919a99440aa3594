"""One step of a recipe: a config, and what it declares that it reads and writes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmengine.config import Config

from ..datasets.sparing import judged_on
from ..engine.config import changed
from ..engine.wiring import SECTIONS, dataset_of, folders_read, weights_read
from ..store.run import MASKS, SEGMENTER
from ..store.shelf import WEIGHTS_FILE
from ..structures import Collection, Record


@dataclass(frozen=True)
class Stage:
    """configs/_base_/recipe.py explains the fields."""

    name: str
    action: str  # "train" or "test"
    config: Config  # it names no folder of the run, so that a run can be moved
    cost: float
    scored: bool = False
    cache: bool = False
    teaches: str = ""
    note: str = ""

    @property
    def corrected(self) -> bool:
        """Whether it reads a person's corrections."""
        return self.name == MASKS or bool(self.teaches)

    @property
    def output(self) -> str:
        """weights, or what it writes for each image: masks, cams or features."""
        return "weights" if self.action == "train" else self.config.test_output.write

    @property
    def held_out(self) -> bool:
        return dataset_of(self.config, self.action).get("split") == "val"

    @property
    def given(self) -> dict[str, Path]:
        """The inputs that come from a folder of the user's, and so from no stage."""
        folders = {n: self.config.get(f"{n}_dir") for n in folders_read(self.config, self.action)}
        return {name: Path(folder) for name, folder in folders.items() if folder}

    @property
    def reads_files_of(self) -> list[str]:
        return [name for name in folders_read(self.config, self.action) if name not in self.given]

    @property
    def reads_weights_of(self) -> list[str]:
        return list(weights_read(self.config).values())

    @property
    def reads(self) -> list[str]:
        return sorted({*self.reads_files_of, *self.reads_weights_of})

    @property
    def mask_trained_weights(self) -> set[str]:
        """The pretrained weights in its model that were trained on masks."""
        model = self.config.model
        refiners = [model.get("refiner") or {}, *model.get("refiners", {}).values()]
        return {each["sam_weights"] for each in refiners if each.get("sam_weights")}

    def records(self, collection: Collection) -> list[Record]:
        if self.name == SEGMENTER:
            return [record for record in collection.training if record.id not in collection.spared]
        return judged_on(collection) if self.held_out else collection.training

    def files(self, records: list[Record]) -> list[str]:
        """The file in its folder that depends on each of `records`."""
        if self.action == "train":
            return [WEIGHTS_FILE] * len(records)
        suffix = ".png" if self.output == "masks" else ".npz"
        return [record.id + suffix for record in records]

    def settings(self, of_file: Callable[[str], str], of_stage: Callable[[str], str]) -> dict:
        """The parts of the config that decide what it makes.

        Weights count by what they are, not where: `of_file` stands for a file's, and `of_stage`
        for those that a stage trains.
        """
        own = {key: of_stage(stage) for key, stage in weights_read(self.config).items()}
        config = changed(self.config, own).to_dict()
        loader = f"{self.action}_dataloader"
        for key in ("num_workers", "persistent_workers", "pin_memory"):
            config[loader].pop(key, None)
        keys = ["model", "load_from", "custom_hooks", loader, *["tile"] * bool(config.get("tile"))]
        if self.action == "train":
            keys += [*SECTIONS["train"], "randomness"]
            config["model"].pop("test_cfg", None)
            for key in ("val_interval", "read_ahead"):
                config["train_cfg"].pop(key, None)
        elif self.cache and config["model"]["backbone"].get("weights") is None:
            keys.append("randomness")
        settings = {key: config.get(key) for key in keys}
        return _with_weights_as(settings, of_file, set(own.values()))


def _with_weights_as(
    settings: dict, of_file: Callable[[str], str], own: set[str]
) -> dict[str, Any]:
    """A checkpoint replaces the pretrained weights of all parts within, so those need not exist."""
    files = {
        key: value if value in own else of_file(value)
        for key, value in settings.items()
        if key.endswith(("weights", "load_from")) and isinstance(value, str)
    }
    within = (lambda source: "replaced") if files else of_file
    parts = {
        k: _with_weights_as(v, within, own) for k, v in settings.items() if isinstance(v, dict)
    }
    return settings | parts | files
