"""Config files, and `--cfg-options` for them."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmengine.config import Config, DictAction

from ..errors import InputError

ABSENT: Any = object()

_PATH_ENDINGS = ("_root", "weights", "_dir", "_file", "_from", "folder", "truth")


def parse_options(pairs: Sequence[str]) -> dict[str, Any]:
    """`KEY=VALUE` arguments, typed as in MMSegmentation's tools."""
    parsed = Namespace(options={})
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise InputError(f"--cfg-options takes KEY=VALUE, not {pair!r}.")
        # MMEngine's parser drops spaces and splits at commas, which would mangle a path.
        if key.endswith(_PATH_ENDINGS) and text != "None":
            parsed.options[key] = text
            continue
        try:
            DictAction([], "options")(None, parsed, [pair])
        except AssertionError as error:
            raise InputError(f"--cfg-options {pair!r} has unbalanced brackets.") from error
    return parsed.options


def read_config(path: str | Path, options: Mapping[str, Any] | None = None) -> Config:
    if not Path(path).is_file():
        raise InputError(f"There is no config file at {path}.")
    try:
        config = Config.fromfile(str(path), import_custom_modules=False)
    except Exception as error:  # it is a program, and can fail in any way
        raise InputError(f"Cannot read the config {path}: {error}") from error
    merge(config, options or {})
    return config


def merge(config: Config, options: Mapping[str, Any]) -> None:
    for key, value in options.items():
        try:
            config.merge_from_dict({key: str(value) if isinstance(value, Path) else value})
        except (KeyError, TypeError) as error:
            raise InputError(f"The setting {key} does not fit the config: {error}") from error


def changed(config: Config, options: Mapping[str, Any] | None = None) -> Config:
    """A copy. It is not formatted when printed: the logs print it often, and yapf is slow."""
    copy = Config(config.to_dict(), format_python_code=False)
    merge(copy, options or {})
    return copy


def lookup(config: Any, dotted: str) -> Any:
    """The value under a key as `--cfg-options` spells it, or `ABSENT`."""
    for part in dotted.split("."):
        try:
            config = config[int(part) if isinstance(config, list | tuple) else part]
        except (KeyError, IndexError, TypeError, ValueError):
            return ABSENT
    return config


def config_text(config: Config) -> str:
    return Config(config.to_dict()).pretty_text


def fit_to_classes(model: dict, num_classes: int, has_background: bool = True) -> None:
    """Size every head in a model's config for the data. The background's value always counts."""
    for key, value in model.items():
        if key == "num_classes":
            model[key] = num_classes
        elif key == "has_background":
            model[key] = value and has_background
        elif isinstance(value, dict):
            fit_to_classes(value, num_classes, has_background)
    if "decode_head" in model and not has_background:
        model["test_cfg"] = dict(model.get("test_cfg") or {}, has_background=False)
