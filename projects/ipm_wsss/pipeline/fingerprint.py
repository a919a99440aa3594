"""Digests that tell whether a stored stage was made from today's inputs."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..store.weights import locate_weights
from ..structures import Record
from .plan import Stage

_SETTINGS = dict(
    train=(
        "model",
        "train_dataloader",
        "train_cfg",
        "optim_wrapper",
        "param_scheduler",
        "randomness",
    ),
    test=("model", "test_dataloader", "custom_hooks"),
)


def of_data(records: Sequence[Record], classes: Sequence[str]) -> str:
    """By content, so that copying or moving the data changes nothing."""
    return _digest([classes, [(r.id, r.tags, _of_file(r.image)) for r in records]])


def of_stage(stage: Stage, upstream: Sequence[str]) -> str:
    """Downloads any pretrained weights, so a run that cannot get them stops at its start."""
    config = stage.config.to_dict()
    settings = {key: config.get(key) for key in (*_SETTINGS[stage.action], "load_from")}
    settings[f"{stage.action}_dataloader"].pop("num_workers", None)
    if stage.action == "train":
        settings["model"].pop("test_cfg", None)
    weights = [_of_file(locate_weights(source)) for source in _outside_weights(settings)]
    return _digest([upstream, settings, weights])


def _outside_weights(settings: dict) -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _outside_weights(value)
        elif key.endswith("weights") and isinstance(value, str) and "{run_dir}" not in value:
            yield value


def _of_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
