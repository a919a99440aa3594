"""Holds every setting of a config to the constructor that reads it: its name, type and range."""

import inspect
import json
import re
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Any, get_args, get_type_hints, is_typeddict

from mmengine import registry
from mmengine.config import Config
from mmengine.runner import LogProcessor, Runner
from mmengine.utils import import_modules_from_strings
from mmengine.utils.dl_utils import set_multi_processing
from mmseg import registry as mmseg_registry
from pydantic import TypeAdapter, ValidationError
from torch.nn.utils import clip_grad_norm_
from torch.utils.data import DataLoader

from ..datasets.readers.options import READ_OPTIONS
from ..errors import InputError, unknown
from ..ranges import Count, NonNegative, Positive, Share, Whole
from .wiring import DATA_KEYS, SECTIONS, folder_keys

Schema = dict[str, Any]  # a setting's name -> its annotation, or the schema of its own settings

_REGISTRIES = (
    *("MODELS", "TRANSFORMS", "DATASETS", "DATA_SAMPLERS", "LOOPS", "HOOKS", "METRICS"),
    *("OPTIM_WRAPPERS", "OPTIMIZERS", "PARAM_SCHEDULERS", "VISUALIZERS", "VISBACKENDS"),
)
_NAMED_MODULES = ("refiners", "default_hooks")
_PLACEHOLDER = re.compile(r"\{(data_root|\w+_dir)\}")
# Other packages' constructors have no annotations of ours, so their settings go by name.
_STOCK_RANGES: Schema = dict(
    dict.fromkeys(("batch_size", "interval", "max_epochs", "accumulative_counts"), Count)
    | dict.fromkeys(("lr", "lr_mult", "decay_mult", "weight_decay", "power"), NonNegative),
    drop_last=bool,
    num_workers=Whole,
    seed=Whole | None,
    momentum=Share,
    max_norm=Positive,
)


def import_modules(config: Config) -> None:
    """Make the names in `config` known to the registries."""
    # Importing these announces optional packages and compiled ops, none of which we use.
    with redirect_stdout(None), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import_modules_from_strings(["mmseg.datasets", "mmseg.models"])
    if config.get("custom_imports"):
        try:
            import_modules_from_strings(**config.custom_imports)
        except (ImportError, TypeError) as error:
            raise InputError(f"custom_imports does not work: {error}") from error
    registry.init_default_scope(config.get("default_scope", "mmseg"))


def check_settings(config: Config, prefix: str = "") -> None:
    """Other keys at the top are the file's own variables."""
    import_modules(config)
    for key, value in config.to_dict().items():
        if key in _top():
            _check(value, _top()[key], prefix + key)
    if config.get("vis_backend"):
        _registered(config.vis_backend, f"{prefix}vis_backend=")


def is_setting(key: str, config: Config) -> bool:
    """A file's variable is none: what was built from it stays as it is when it changes."""
    return key.partition(".")[0] in _top_names(config)


def check_option(key: str, config: Config, prefix: str = "", folders: bool = False) -> None:
    """With `folders`, it may also be the `STAGE_dir` of a stage that the config names."""
    if not (is_setting(key, config) or (folders and key in folder_keys(config))):
        raise unknown("setting", key.partition(".")[0], _top_names(config), prefix)


def _top_names(config: Config) -> list[str]:
    return [*_top(), *(name for name in config if name.endswith("_dir"))]


def _check(value: Any, expected: Any, place: str) -> None:
    group = _as_group(expected)
    if group is None:
        _check_value(value, expected, place)
    elif value is not None and not isinstance(value, dict):
        raise InputError(f"{place} is a group of settings, and cannot be {value!r}.")
    if isinstance(value, str) and (placeholder := _PLACEHOLDER.match(value)):
        raise InputError(
            f"{place} starts with {placeholder[0]}, which is not filled in. Give a path."
        )
    if isinstance(value, list | tuple):
        for index, item in enumerate(value):
            _check(item, Any, f"{place}.{index}")
    elif isinstance(value, dict):
        if "type" in value and "type" not in (group or ()):
            reader = _registered(value["type"], f"{place}.type=")
            group = {**_parameters(reader), **(group or {}), "type": Any}
        if place.endswith(_NAMED_MODULES):
            modules = [name for name, item in value.items() if item is None or _is_typed(item)]
            if stray := next((name for name in value if name not in modules), None):
                raise unknown("module", stray, modules, f"{place}.")
        group = group or {"*": Any}
        for name, item in value.items():
            if name not in group and "*" not in group and name != "_scope_":
                raise unknown("setting", str(name), group, f"{place}.")
            _check(item, group.get(name, group.get("*", Any)), f"{place}.{name}")


def _is_typed(item: Any) -> bool:
    return isinstance(item, dict) and "type" in item


def _as_group(expected: Any) -> Schema | None:
    for each in (expected, *get_args(expected)):
        if is_typeddict(each):
            return get_type_hints(each, include_extras=True)
    return expected if isinstance(expected, dict) else None


def _check_value(value: Any, expected: Any, place: str) -> None:
    if expected is Any:
        return
    try:  # as JSON, so that a list passes for a tuple, but no text for a number
        _adapter(expected).validate_json(json.dumps(value, default=repr), strict=True)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input should", "It should")
        raise InputError(f"{place} cannot be {value!r}. {reason}.") from error


_adapter = cache(TypeAdapter)


def _skip_language_models() -> None:
    """Beside Transformers 5 those of MMPretrain fail to import, and take the rest with them."""
    with suppress(ImportError):  # which one of the two is missing does not matter
        if int(version("transformers").partition(".")[0]) >= 5:
            import_module("mmpretrain.utils.dependency").WITH_MULTIMODAL = False  # type: ignore[attr-defined]


def _registered(name: Any, place: str) -> Callable:
    if callable(name):
        return name
    if str(name).startswith("mmpretrain."):
        _skip_language_models()
    registries = [getattr(mmseg_registry, kind) for kind in _REGISTRIES]
    for each in registries:
        with suppress(ImportError, RuntimeError):  # the prefix names no package
            if found := each.get(str(name)):
                return found
    known = [
        known for each in registries for known in (*each.module_dict, *each.parent.module_dict)
    ]
    raise unknown("type", str(name), known, place)


@cache
def _parameters(reader: Callable) -> Schema:
    """Those of a function, or of a class and the bases that it passes `**kwargs` on to."""
    bases = reader.__mro__[:-1] if inspect.isclass(reader) else ()
    schema: Schema = {}
    for function in (
        [vars(b)["__init__"] for b in bases if "__init__" in vars(b)] if bases else [reader]
    ):
        parameters = inspect.signature(function).parameters.values()
        ours = function.__module__.startswith("ipm_wsss.")
        hints = get_type_hints(function, include_extras=True) if ours else _STOCK_RANGES
        named = (p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
        schema = {name: hints.get(name, Any) for name in named if name != "self"} | schema
        if all(p.kind != p.VAR_KEYWORD for p in parameters):
            return schema
    return schema | {"*": Any} if bases else schema


def _stock(names: str) -> Schema:
    return {name: _STOCK_RANGES.get(name, Any) for name in names.split()}


@cache
def _top() -> Schema:
    """What MMEngine's Runner and our wiring read."""
    loader = _parameters(DataLoader) | _stock("num_batch_per_epoch disable_subprocess_warning")
    multipliers = "bias_lr_mult bias_decay_mult norm_decay_mult dwconv_decay_mult flat_decay_mult"
    paramwise = _stock(f"{multipliers} dcn_offset_lr_mult bypass_duplicate num_layers")
    paramwise |= _stock("decay_rate decay_type layer_decay_rate")
    paramwise["custom_keys"] = {"*": _stock("lr_mult decay_mult")}
    clipping = _parameters(clip_grad_norm_) | _stock("type clip_value")
    return {
        **{name: Any for name in _parameters(Runner) if name != "cfg"},
        **_stock("runner_type model_wrapper_cfg find_unused_parameters sync_bn compile"),
        **_stock("method run_dir train_output test_output weights_from test_pipeline"),
        "vis_backend": Any,
        **dict.fromkeys(DATA_KEYS, Any),
        "reading": dict.fromkeys(READ_OPTIONS, Any),
        **{f"{action}_dataloader": loader for action in SECTIONS},
        "custom_imports": _stock("imports allow_failed_imports"),
        "optim_wrapper": dict(
            _stock("optimizer constructor"), paramwise_cfg=paramwise, clip_grad=clipping
        ),
        "randomness": _parameters(Runner.set_randomness),
        "log_processor": _parameters(LogProcessor),
        "env_cfg": dict(
            _stock("cudnn_benchmark dist_cfg resource_limit"),
            mp_cfg=_parameters(set_multi_processing),
        ),
    }
