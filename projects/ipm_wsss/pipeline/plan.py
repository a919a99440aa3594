"""From a recipe and the user's choices to the stages' configs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from mmengine.config import Config

from ..engine.config import merge, read_config, stages_read
from ..errors import InputError, unknown
from ..store.weights import WEIGHTS_FILE

CONFIGS = Path(str(files("ipm_wsss.configs")))

_ABSENT = object()
_NETS = dict(paper="r38", short="r50")
_SET_BY_RUN = ("data_root", "tags_file", "run_dir", "work_dir")
_SETTINGS = dict(
    train=("train_dataloader", "train_cfg", "optim_wrapper", "param_scheduler", "randomness"),
    test=("test_dataloader", "custom_hooks"),
)


@dataclass(frozen=True)
class Choices:
    recipe: str = "dino"
    schedule: str = "short"
    refiners: Sequence[str] | None = None  # None: the recipe's
    segmenter: str | None = None  # None: the recipe's
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)  # `KEY` or `STAGE.KEY`
    saliency: Path | None = None  # None: a recipe that needs maps makes its own


@dataclass(frozen=True)
class Stage:
    """configs/_base_/recipe.py explains the fields."""

    name: str
    action: str  # "train" or "test"
    config: Config  # its folders are still placeholders, so that a run can be moved
    cost: float
    scored: bool
    cache: bool

    @property
    def settings(self) -> dict[str, Any]:
        """The parts of the config that decide what the stage makes."""
        config = self.config.to_dict()
        settings = {key: config.get(key) for key in ("model", "load_from", *_SETTINGS[self.action])}
        settings[f"{self.action}_dataloader"].pop("num_workers", None)
        if self.action == "train":
            settings["model"].pop("test_cfg", None)
            settings |= {"saliency_dir": config["saliency_dir"]} if self.saliency else {}
        return settings

    @property
    def saliency(self) -> str | None:
        """Whose saliency maps it trains on, if any: the user's (given), or the run's (own)."""
        folder = self.action == "train" and self.config.get("saliency_dir")
        return None if not folder else "own" if stages_read(folder) else "given"

    @property
    def reads(self) -> set[str]:
        return stages_read(self.settings) - {self.name}

    @property
    def output(self) -> str:
        """weights, or what its hook writes for each image: masks, cams or features."""
        if self.action == "train":
            return "weights"
        return self.config.custom_hooks[0].get("write", "masks")


def plan(choices: Choices, goals: Collection[str] = ("masks", "validation")) -> list[Stage]:
    """The stages that `goals` need, in order."""
    stages, unused = _all_stages(choices)
    if choices.saliency and not any(stage.saliency for stage in stages.values()):
        raise InputError(f"The recipe {choices.recipe} reads no --saliency; eps and eps-ipm do.")
    if unused:
        raise InputError(
            f"--cfg-options {min(unused)}: no stage has this setting, or `run` sets it itself. "
            f"To add a new one, put its stage's name first ({', '.join(stages)})."
        )
    _choose_refiners(stages["masks"].config.model, choices.refiners)

    needed = set(goals)
    for name in reversed(stages):
        needed |= stages[name].reads if name in needed else set()
    return [stage for stage in stages.values() if stage.name in needed]


def unused_options(choices: Choices) -> set[str]:
    return _all_stages(choices)[1]


def _all_stages(choices: Choices) -> tuple[dict[str, Stage], set[str]]:
    """Also the options that reached none of them."""
    stages: dict[str, Stage] = {}
    unused = set(choices.options)
    for name, entry in _entries(choices).items():
        action = "train" if "train" in entry else "test"
        if "weights_of" in entry:
            config = Config(stages[entry.weights_of].config.to_dict())
            config.load_from = f"{{run_dir}}/{entry.weights_of}/{WEIGHTS_FILE}"
        else:
            file = entry[action].format(schedule=choices.schedule, net=_NETS[choices.schedule])
            config = read_config(CONFIGS / file)
        config.randomness.seed = choices.seed
        merge(config, entry.get("options", {}))
        for target, source in entry.get("copies", {}).items():
            stage, _, key = source.partition(".")
            copied = _lookup(stages[stage].config.to_dict(), key)
            merge(
                config,
                {target: dict(copied, _delete_=True) if isinstance(copied, dict) else copied},
            )
        if choices.saliency and config.get("saliency_dir"):
            config.saliency_dir = str(choices.saliency.absolute())
        unused -= _apply_options(config, name, choices.options)
        cost = entry.cost[choices.schedule] if isinstance(entry.cost, dict) else entry.cost
        flags = (entry.get(flag, False) for flag in ("scored", "cache"))
        stages[name] = Stage(name, action, config, cost, *flags)
    return stages, unused


def _entries(choices: Choices) -> dict[str, Any]:
    recipes = {path.stem: path for path in (CONFIGS / "recipes").glob("*.py")}
    if choices.recipe not in recipes:
        raise unknown("recipe", choices.recipe, recipes)
    if choices.schedule not in _NETS:
        raise unknown("schedule", choices.schedule, _NETS)
    recipe = read_config(recipes[choices.recipe])
    segmenter = choices.segmenter or recipe.segmenter[choices.schedule]
    if segmenter not in recipe.segmenters:
        raise unknown("segmenter", segmenter, recipe.segmenters)
    entries = {name: entry for name, entry in recipe.stages.items() if entry}
    return entries | dict(segmenter=recipe.segmenters[segmenter], validation=recipe.validation)


def _choose_refiners(chain: dict, chosen: Sequence[str] | None) -> None:
    order = chain["order"] if chosen is None else chosen
    chain["order"] = order = [order] if isinstance(order, str) else list(order)
    for name in order:
        if name not in chain["refiners"]:
            raise unknown("refiner", name, [*chain["refiners"], "none"])
    chain["refiners"] = {name: chain["refiners"][name] for name in order}


def _apply_options(config: Config, stage: str, options: Mapping[str, Any]) -> set[str]:
    """Merge the options meant for `stage`, its own after the general ones; return their keys."""
    general = {key: key for key in options if _lookup(config, key) is not _ABSENT}
    own = {key: key.removeprefix(f"{stage}.") for key in options if key.startswith(f"{stage}.")}
    meant = {given: key for given, key in (general | own).items() if key not in _SET_BY_RUN}
    for given, key in meant.items():
        merge(config, {key: options[given]})
    return set(meant)


def _lookup(config: Any, dotted: str) -> Any:
    for part in dotted.split("."):
        try:
            config = config[int(part) if isinstance(config, list | tuple) else part]
        except (KeyError, IndexError, TypeError, ValueError):
            return _ABSENT
    return config
