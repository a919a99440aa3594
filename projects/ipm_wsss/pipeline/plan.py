"""From a recipe and the user's choices to the stages' configs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from mmengine.config import Config, ConfigDict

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
    *("default_hooks.weights", "train_dataloader.dataset.corrections"),
)


def plan(
    choices: Choices, goals: Collection[str] = (MASKS, VALIDATION), corrected: bool = False
) -> list[Stage]:
    """The stages that `goals` need, in order. The settings of the others are checked too.

    `corrected` says whether a person has corrected any mask.
    """
    stages, unused = _all_stages(choices)
    if unused:
        raise _unused(min(unused), stages)
    for stage in stages.values():
        check_settings(stage.config, f"{stage.name}.")
    _choose_refiners(stages[MASKS].config.model, choices.refiners)
    if corrected:
        _take_lessons(stages)
    needed = set(goals)
    for name in reversed(stages):
        needed.update(stages[name].reads if name in needed else ())
    return [stage for stage in stages.values() if stage.name in needed]


def _take_lessons(stages: Mapping[str, Stage]) -> None:
    taught = {stage.teaches: name for name, stage in stages.items() if stage.teaches}
    for stage in (stage for stage in stages.values() if not stage.teaches):
        sources = stage.config.get("weights_from", {})
        for key, source in sources.items():
            sources[key] = taught.get(source, source)


def takes_tiles(choices: Choices) -> bool:
    stages = plan(replace(choices, tile=None))
    return all(stage.config.get("takes_tiles") for stage in stages)


def unused_options(choices: Choices) -> set[str]:
    return _all_stages(choices)[1]


def takes_saliency(choices: Choices) -> bool:
    return "saliency" in _entries(choices)


def _all_stages(choices: Choices) -> tuple[dict[str, Stage], set[str]]:
    """Also the options that reached none of them."""
    entries, schedule, used = _entries(choices), choices.schedule_name, set[str]()

    def copy(config: Config, copies: Mapping[str, str], keeps: Sequence[str]) -> None:
        own = {key: lookup(config, key) for key in keeps}
        for target, source in copies.items():
            value = value_of(source)
            merge(
                config, {target: dict(value, _delete_=True) if isinstance(value, dict) else value}
            )
        merge(config, own)

    def value_of(source: str) -> Any:
        name, _, key = source.partition(".")
        return lookup(stage_of(name).config.to_dict(), key)

    @cache
    def stage_of(name: str) -> Stage:
        entry = entries[name]
        action, copies = "train" if "train" in entry else "test", entry.get("copies", {})
        config = _config_of(name, entry, action, schedule, stage_of)
        config.randomness.seed = choices.seed
        if choices.saliency and "saliency_dir" in config:
            config.saliency_dir = str(Path(choices.saliency).absolute())
        if choices.tile:
            _use_tiles(config, choices.tile)
        keeps = entry.get("keeps", ())
        copy(config, copies, keeps)
        # A cache and its readers must have one backbone, whatever the options say.
        caches = {each for each in entries if entries[each].get("cache")}
        tied = {to: of for to, of in copies.items() if {name, of.split(".")[0]} & caches}
        present = (key for key in choices.options if lookup(config, key) is not ABSENT)
        general = {key: key for key in present if is_setting(key, config)}
        used.update(_apply(config, action, choices.options, general, name))
        copy(config, tied, keeps)
        own = {k: k.removeprefix(f"{name}.") for k in choices.options if k.startswith(f"{name}.")}
        used.update(_apply(config, action, choices.options, own, name))
        for target, source in tied.items():
            copy(wanted := changed(config), {target: source}, keeps)
            if lookup(config.to_dict(), target) != lookup(wanted.to_dict(), target):
                raise InputError(f"{name}.{target} must equal {source}. Change that one instead.")
        cost = entry.cost[schedule] if isinstance(entry.cost, dict) else entry.cost
        cost += entry.get("added_cost", 0)
        marks = {key: entry[key] for key in ("scored", "cache", "teaches", "note") if key in entry}
        return Stage(name, action, config, cost, **marks)

    return {name: stage_of(name) for name in entries}, choices.options.keys() - used


def _use_tiles(config: Config, tile: int) -> None:
    config.tile = tile
    if "decode_head" in config.model:  # a segmentor encodes each window itself
        config.model.test_cfg = dict(config.model.get("test_cfg") or {}, tile=tile)
        config.test_dataloader.dataset.pop("inputs", None)


def _config_of(
    name: str, entry: Any, action: str, schedule: str, stage_of: Callable[[str], Stage]
) -> Config:
    if "weights_of" in entry:
        config = changed(stage_of(entry.weights_of).config, dict(load_from=None))
        config.weights_from = dict(config.get("weights_from", {}), load_from=entry.weights_of)
    else:
        config = read_config(CONFIGS / entry[action].format(schedule=schedule, net=_NETS[schedule]))
    merge(config, {"train_output" if action == "train" else "test_output.stage": name})
    if "inputs" in entry:
        merge(config, {f"{action}_dataloader.dataset.inputs": entry.inputs})
    merge(config, entry.get("options", {}))
    return config


def _entries(choices: Choices) -> dict[str, Any]:
    recipes = {path.stem: path for path in (CONFIGS / "recipes").glob("*.py")}
    if choices.recipe_name not in recipes:
        raise unknown("recipe", choices.recipe_name, recipes)
    if choices.schedule_name not in _NETS:
        raise unknown("schedule", choices.schedule_name, _NETS)
    recipe = read_config(recipes[choices.recipe_name])
    if choices.no_background and recipe.get("needs_background"):
        raise InputError(
            f"The recipe {choices.recipe_name} learns from saliency, which needs a background. "
            "Choose another recipe, or give --with-background."
        )
    segmenter = choices.segmenter or recipe.segmenter[choices.schedule_name]
    if segmenter not in recipe.segmenters:
        raise unknown("segmenter", segmenter, recipe.segmenters)
    entries = {**_with_refiners(recipe, choices.refiners), **recipe.segmenters[segmenter]}
    return {name: entry for name, entry in entries.items() if entry}


def _with_refiners(recipe: Config, chosen: Sequence[str] | None) -> dict[str, Any]:
    """The recipe's stages, with the shared refiners on offer in `masks`."""
    stages, order = dict(recipe.stages), recipe.get("refiners") if chosen is None else chosen
    masks = ConfigDict(stages.pop(MASKS))
    copies, options = dict(masks.get("copies", {})), dict(masks.get("options", {}))
    options.update({"model.order": list(order)} if order else {})
    for name, shared in recipe.shared_refiners.items():
        stages[name], key = shared.stage, f"model.refiners.{name}"
        options[key], copies[key] = {}, f"{name}.model.refiner"
        options.setdefault("weights_from", {})[f"{key}.weights"] = name
        if name in (order or ()):
            options.update(shared.options)
            masks.added_cost = masks.get("added_cost", 0) + shared.cost
    return stages | {MASKS: ConfigDict(masks, copies=copies, options=options)}


def _choose_refiners(chain: dict, chosen: Sequence[str] | None) -> None:
    order = chain["order"] if chosen is None else chosen
    chain["order"] = order = [order] if isinstance(order, str) else list(order)
    for name in order:
        if name not in chain["refiners"]:
            raise unknown("refiner", name, [*chain["refiners"], "none"])
    chain["refiners"] = {name: chain["refiners"][name] for name in order}


def _apply(
    config: Config, action: str, options: Mapping[str, Any], keys: Mapping[str, str], stage: str
) -> list[str]:
    """Merge each option in `keys` under its key there, if the stage reads it. Returns those."""
    # A training's config also serves the stage that tests it, but not the other way round.
    idle = _SET_BY_RUN + (SECTIONS["train"] + SECTIONS["val"] if action == "test" else ())
    meant = [given for given, key in keys.items() if not _is_among(key, idle)]
    for given in meant:
        check_option(keys[given], config, f"{stage}.")
        merge(config, {keys[given]: options[given]})
    return meant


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
