"""From a recipe and the user's choices to the stages' configs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from mmengine.config import Config

from ..engine.config import merge, read_config
from ..errors import InputError, unknown
from ..store.weights import WEIGHTS_FILE

CONFIGS = Path(str(files("ipm_wsss.configs")))

_ABSENT = object()
_SET_BY_RUN = ("data_root", "run_dir", "work_dir")


@dataclass(frozen=True)
class Choices:
    recipe: str = "irnet-ipm"
    schedule: str = "short"
    refiners: Sequence[str] | None = None  # None: the recipe's
    segmenter: str | None = None  # None: the recipe's
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)  # `KEY` or `STAGE.KEY`


@dataclass(frozen=True)
class Stage:
    name: str
    action: str  # "train" or "test"
    config: Config  # its folders are still placeholders, so that a run can be moved
    cost: float


def plan(choices: Choices) -> list[Stage]:
    recipes = {path.stem: path for path in (CONFIGS / "recipes").glob("*.py")}
    if choices.recipe not in recipes:
        raise unknown("recipe", choices.recipe, recipes)
    recipe = read_config(recipes[choices.recipe])
    entries = {name: entry for name, entry in recipe.stages.items() if entry}
    segmenter = _segmenter(choices.segmenter or recipe.segmenter[choices.schedule])

    stages: dict[str, Stage] = {}
    unused = set(choices.options)
    for name, entry in entries.items():
        action = "train" if "train" in entry else "test"
        if "weights_of" in entry:
            config = Config(stages[entry.weights_of].config.to_dict())
            config.load_from = f"{{run_dir}}/{entry.weights_of}/{WEIGHTS_FILE}"
        else:
            relative = entry[action].format(schedule=choices.schedule, segmenter=segmenter)
            config = read_config(CONFIGS / relative)
        config.randomness.seed = choices.seed
        for target, source in entry.get("copies", {}).items():
            stage, _, key = source.partition(".")
            copied = _lookup(stages[stage].config.to_dict(), key)
            merge(config, {target: dict(copied, _delete_=True)})
        unused -= _apply_options(config, name, choices.options)
        stages[name] = Stage(name, action, config, entry.cost[choices.schedule])
    if unused:
        raise InputError(
            f"--cfg-options {min(unused)}: no stage has this setting, or `run` sets it itself. "
            f"To add a new one, put its stage's name first ({', '.join(stages)})."
        )

    refiners = _choose_refiners(stages["masks"].config.model, choices.refiners)
    return [s for s in stages.values() if entries[s.name].get("serves") in (None, *refiners)]


def _segmenter(name: str) -> str:
    stems = {path.name.rsplit("_", 2)[0] for path in (CONFIGS / "deeplabv2").glob("*.py")}
    known = {stem.replace("_", "-"): stem for stem in stems}
    if name not in known:
        raise unknown("segmenter", name, known)
    return known[name]


def _choose_refiners(chain: dict, chosen: Sequence[str] | None) -> list[str]:
    order = chain["order"] if chosen is None else chosen
    chain["order"] = order = [order] if isinstance(order, str) else list(order)
    for name in order:
        if name not in chain["refiners"]:
            raise unknown("refiner", name, [*chain["refiners"], "none"])
    chain["refiners"] = {name: chain["refiners"][name] for name in order}
    return order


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
