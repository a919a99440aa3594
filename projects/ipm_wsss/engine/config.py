"""From a config file and `--cfg-options` to a config that is ready for the Runner."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmengine.config import Config, DictAction

from ..errors import InputError

# A path in a config may start with one of these in braces. MMEngine's own variables
# cannot do this: overriding one does not change the dicts already built from it.
_FOLDERS = ("data_root", "run_dir", "saliency_dir")


def parse_options(pairs: Sequence[str]) -> dict[str, Any]:
    """`KEY=VALUE` arguments, typed as in MMSegmentation's tools."""
    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise InputError(f"--cfg-options takes KEY=VALUE, not {pair!r}.")
        # MMEngine's parser drops spaces and splits at commas, which would mangle a path.
        is_path = key.endswith(("_root", "weights", "_dir", "_file", "_from", "folder", "truth"))
        try:
            literal = is_path and text != "None"
            options[key] = text if literal else DictAction._parse_iterable(text)
        except AssertionError as error:
            raise InputError(f"--cfg-options {pair!r} has unbalanced brackets.") from error
    return options


def read_config(path: str | Path) -> Config:
    if not Path(path).is_file():
        raise InputError(f"There is no config file at {path}.")
    return Config.fromfile(str(path), import_custom_modules=False)


def merge(config: Config, options: Mapping[str, Any]) -> None:
    try:
        config.merge_from_dict(dict(options))
    except (KeyError, TypeError) as error:
        raise InputError(f"--cfg-options does not fit the config: {error}") from error


def resolve(config: Config, options: Mapping[str, Any]) -> Config:
    """A copy of `config` with `options` merged in and its folders filled in."""
    config = Config(config.to_dict())
    merge(config, options)
    folders = {f"{{{name}}}": str(config[name]) for name in _FOLDERS if name in config}

    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: fill(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(fill, value))
        if isinstance(value, str):
            head, slash, tail = value.partition("/")
            return folders.get(head, head) + slash + tail
        return value

    folders["{saliency_dir}"] = fill(folders.get("{saliency_dir}"))  # by default within the run
    return Config(fill(config.to_dict()))


def stages_read(settings: Any) -> set[str]:
    """The folders under `{run_dir}` that an unresolved config, or a part of one, names."""
    if isinstance(settings, dict):
        settings = list(settings.values())
    if isinstance(settings, list | tuple):
        return set().union(*map(stages_read, settings))
    head, *folders = settings.split("/") if isinstance(settings, str) else [""]
    return set(folders[:1]) if head == "{run_dir}" else set()


def set_num_classes(model: dict, num_classes: int) -> None:
    """Size every head in a model's config for the data, the background included."""
    for key, value in model.items():
        if key == "num_classes":
            model[key] = num_classes
        elif isinstance(value, dict):
            set_num_classes(value, num_classes)
