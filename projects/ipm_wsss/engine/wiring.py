"""What a stage's config declares at its top, carried to the parts that need it.

configs/_base_/runtime.py explains the keys. MMEngine's own variables cannot do this: overriding
one does not change the dicts already built from it.
"""

from pathlib import Path

from mmengine.config import Config
from mmseg.registry import DATASETS

from ..datasets.readers.voc import TRUTH
from ..errors import InputError
from ..store.shelf import WEIGHTS_FILE
from .config import changed, fit_to_classes, lookup, merge

DATA_KEYS = ("data_root", "tags_file", "classes", "reading", "tile")
SECTIONS = dict(
    train=("train_dataloader", "train_cfg", "optim_wrapper", "param_scheduler"),
    val=("val_dataloader", "val_cfg", "val_evaluator"),
    test=("test_dataloader", "test_cfg", "test_evaluator"),
)


def dataset_of(config: Config, action: str) -> dict:
    loader = config.get(f"{action}_dataloader")
    if not loader:
        raise InputError(f"This config has nothing to {action}: it has no {action}_dataloader.")
    return loader["dataset"]


def folders_read(config: Config, action: str) -> list[str]:
    """The stages from which it reads a file for each image."""
    return list(dataset_of(config, action).get("inputs", {}).values())


def weights_read(config: Config) -> dict[str, str]:
    """By setting, the stages whose weights it takes because no other file is given."""
    sources = config.get("weights_from", {})
    return {key: stage for key, stage in sources.items() if lookup(config, key) is None}


def folder_of(config: Config, stage: str) -> Path:
    return Path(config.get(f"{stage}_dir") or Path(config.run_dir, stage))


def folder_keys(config: Config) -> list[str]:
    stages = [config.get("train_output"), (config.get("test_output") or {}).get("stage")]
    stages += config.get("weights_from", {}).values()
    stages += [
        s for a in SECTIONS if config.get(f"{a}_dataloader") for s in folders_read(config, a)
    ]
    return [f"{stage}_dir" for stage in stages if stage]


def wired(config: Config, action: str) -> Config:
    """A copy with the sections that `action` uses, all their paths, and heads that fit the data."""
    dataset_of(config, action)
    validates = action == "train" and config.train_cfg.get("val_interval")
    used = [action, "val"] if validates else [action]
    config = changed(config, {k: None for a in SECTIONS.keys() - used for k in SECTIONS[a]})
    for each in used:
        _wire_data(config, each)
    if action == "test":
        _wire_output(config)
        _wire_checkpoint(config)
    for key, stage in weights_read(config).items():
        merge(config, {key: folder_of(config, stage) / WEIGHTS_FILE})
    if config.get("vis_backend"):
        backends = [dict(type="LocalVisBackend"), dict(type=config.vis_backend)]
        config.visualizer = dict(type="Visualizer", vis_backends=backends)
    labels = DATASETS.build(dataset_of(config, action)).metainfo
    fit_to_classes(config.model, len(labels["classes"]), labels.get("has_background", True))
    return config


def _wire_data(config: Config, action: str) -> None:
    """A value that the data set or the metric has itself wins over the one at the top."""
    dataset, metric = dataset_of(config, action), config.get(f"{action}_evaluator")
    if dataset["type"] != "TaggedImageDataset":
        return
    for key in DATA_KEYS:
        if config.get(key) is not None:
            dataset.setdefault(key, config[key])
    inputs = dataset.get("inputs", {})
    dataset["inputs"] = {name: str(folder_of(config, stage)) for name, stage in inputs.items()}
    if isinstance(metric, dict) and metric.get("type") == "ExactIoUMetric":
        metric.setdefault("truth", str(Path(dataset["data_root"], TRUTH)))


def _wire_checkpoint(config: Config) -> None:
    """MMSegmentation's `test.py` insists on one, so `none` stands for no file.

    A config that trains nothing takes it as the weights of the network that it borrows.
    """
    if str(config.get("load_from")).lower() in ("none", ""):
        config.load_from = None
    elif not config.get("train_output"):
        merge(config, dict.fromkeys(weights_read(config), config.load_from))


def _wire_output(config: Config) -> None:
    if output := dict(config.get("test_output") or {}):
        folder = folder_of(config, output.pop("stage"))
        writer = {"type": "PseudoLabelHook", "out_dir": str(folder), **output}
        config.custom_hooks = [*(config.get("custom_hooks") or ()), writer]
