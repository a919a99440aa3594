"""From a recipe and the user's choices to the stages' configs."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from mmengine.config import Config

from ..engine.config import ABSENT, changed, lookup, merge, read_config
from ..engine.settings import check_option, check_settings, is_setting
from ..engine.wiring import DATA_KEYS, SECTIONS
from ..errors import InputError, nearest, unknown
from ..store.run import MASKS, VALIDATION
from .choices import Choices
from .stage import Stage

CONFIGS = Path(str(files("ipm_wsss.configs")))

_NETS = dict(paper="r38", short="r50")
_SET_BY_RUN = (
    *(*DATA_KEYS, "run_dir", "work_dir", "resume", "launcher", "experiment_name", "method"),
    *("train_output", "test_output", "weights_from", "test_evaluator", "val_evaluator"),
    *(f"{a}_dataloader.dataset.{key}" for a in SECTIONS for key in (*DATA_KEYS, "inputs", "split")),
    "default_hooks.weights",
)


def plan(choices: Choices, goals: Collection[str] = (MASKS, VALIDATION)) -> list[Stage]:
    """The stages that `goals` need, in order. The settings of the others are checked too."""
    stages, unused = _all_stages(choices)
    if unused:
        raise _unused(min(unused), stages)
    for stage in stages.values():
        check_settings(stage.config, f"{stage.name}.")
    _choose_refiners(stages[MASKS].config.model, choices.refiners)
    needed = set(goals)
    for name in reversed(stages):
        needed.update(stages[name].reads if name in needed else ())
    return [stage for stage in stages.values() if stage.name in needed]


def unused_options(choices: Choices) -> set[str]:
    return _all_stages(choices)[1]


def takes_saliency(choices: Choices) -> bool:
    return "saliency" in _entries(choices)


def _all_stages(choices: Choices) -> tuple[dict[str, Stage], set[str]]:
    """Also the options that reached none of them."""
    entries, schedule, used = _entries(choices), choices.schedule_name, set[str]()

    @cache
    def stage_of(name: str) -> Stage:
        entry = entries[name]
        action = "train" if "train" in entry else "test"
        if "weights_of" in entry:
            config = changed(stage_of(entry.weights_of).config, dict(load_from=None))
            config.weights_from = dict(config.get("weights_from", {}), load_from=entry.weights_of)
        else:
            config = read_config(
                CONFIGS / entry[action].format(schedule=schedule, net=_NETS[schedule])
            )
        config.randomness.seed = choices.seed
        merge(config, {"train_output" if action == "train" else "test_output.stage": name})
        merge(
            config,
            {f"{action}_dataloader.dataset.inputs": entry.inputs} if "inputs" in entry else {},
        )
        merge(config, entry.get("options", {}))
        for target, source in entry.get("copies", {}).items():
            other, _, key = source.partition(".")
            value = lookup(stage_of(other).config.to_dict(), key)
            merge(
                config, {target: dict(value, _delete_=True) if isinstance(value, dict) else value}
            )
        if choices.saliency and "saliency_dir" in config:
            config.saliency_dir = str(Path(choices.saliency).absolute())
        used.update(_apply_options(config, name, action, choices.options))
        for target, source in entry.get("copies", {}).items():
            other, _, key = source.partition(".")
            cached = entry.get("cache") or entries[other].get("cache")  # so both see the same
            if cached and lookup(config, target) != lookup(stage_of(other).config, key):
                raise InputError(f"{name}.{target} must equal {source}. Change that one instead.")
        cost = entry.cost[schedule] if isinstance(entry.cost, dict) else entry.cost
        marks = {key: entry[key] for key in ("scored", "cache", "note") if key in entry}
        return Stage(name, action, config, cost, **marks)

    return {name: stage_of(name) for name in entries}, choices.options.keys() - used


def _entries(choices: Choices) -> dict[str, Any]:
    recipes = {path.stem: path for path in (CONFIGS / "recipes").glob("*.py")}
    if choices.recipe_name not in recipes:
        raise unknown("recipe", choices.recipe_name, recipes)
    if choices.schedule_name not in _NETS:
        raise unknown("schedule", choices.schedule_name, _NETS)
    recipe = read_config(recipes[choices.recipe_name])
    segmenter = choices.segmenter or recipe.segmenter[choices.schedule_name]
    if segmenter not in recipe.segmenters:
        raise unknown("segmenter", segmenter, recipe.segmenters)
    entries = {**recipe.stages, **recipe.segmenters[segmenter]}
    return {name: entry for name, entry in entries.items() if entry}


def _choose_refiners(chain: dict, chosen: Sequence[str] | None) -> None:
    order = chain["order"] if chosen is None else chosen
    chain["order"] = order = [order] if isinstance(order, str) else list(order)
    for name in order:
        if name not in chain["refiners"]:
            raise unknown("refiner", name, [*chain["refiners"], "none"])
    chain["refiners"] = {name: chain["refiners"][name] for name in order}


def _apply_options(config: Config, stage: str, action: str, options: Mapping[str, Any]) -> set[str]:
    """Merge the options meant for `stage`, its own after the general ones; return their keys."""
    general = {k: k for k in options if is_setting(k, config) and lookup(config, k) is not ABSENT}
    own = {key: key.removeprefix(f"{stage}.") for key in options if key.startswith(f"{stage}.")}
    # A training's config also serves the stage that tests it.
    idle = _SET_BY_RUN + (SECTIONS["train"] + SECTIONS["val"] if action == "test" else ())
    meant = {given: key for given, key in (general | own).items() if not _is_among(key, idle)}
    for given, key in meant.items():
        check_option(key, config, f"{stage}.")
        merge(config, {key: options[given]})
    return set(meant)


def _is_among(key: str, groups: Sequence[str]) -> bool:
    return f"{key}.".startswith(tuple(f"{group}." for group in groups))


def _unused(option: str, stages: Mapping[str, Stage]) -> InputError:
    def keys(settings: Any, prefix: str) -> list[str]:
        items = settings.items() if isinstance(settings, dict) else ()
        return [
            prefix[:-1],
            *(key for name, item in items for key in keys(item, f"{prefix}{name}.")),
        ]

    known = {
        prefix + key
        for stage in stages.values()
        for key in keys(stage.config.to_dict(), "")
        for prefix in ("", f"{stage.name}.")
        if is_setting(key, stage.config) and not _is_among(key, _SET_BY_RUN)
    }
    return InputError(
        f"--cfg-options {option}: no stage reads this setting, or `run` sets it itself."
        f"{nearest(option, known - {option})} "
        f"To add a new one, put its stage's name first ({', '.join(stages)})."
    )
