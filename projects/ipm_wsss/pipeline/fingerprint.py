"""Digests that tell whether a stored stage was made from today's inputs."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..engine.config import stages_read
from ..store.saliency import SaliencyFolder
from ..store.weights import locate_weights
from ..structures import Collection
from .plan import Stage


def fingerprints(stages: Sequence[Stage], collection: Collection) -> dict[str, str]:
    """By content, so that copying or moving the data changes nothing.

    This downloads any pretrained weights, so a run that cannot get them stops at its start.
    """
    of_file = cache(_of_file)
    training, held_out = (
        _digest([(record.id, _of_file(record.image)) for record in records])
        for records in (collection.training, collection.held_out)
    )
    tags = _digest([collection.classes, [record.tags for record in collection.training]])
    prints: dict[str, str] = {}
    for stage in stages:
        data = held_out if stage.name == "validation" else [training, None if stage.cache else tags]
        settings = _with_weights_as(
            stage.settings, lambda source: of_file(_located(source, stages))
        )
        if stage.saliency == "given":
            maps = SaliencyFolder(Path(stage.config.saliency_dir))
            settings["saliency_dir"] = [of_file(maps.path(r.id)) for r in collection.training]
        upstream = [prints.get(name) for name in sorted(stage.reads)]
        prints[stage.name] = _digest([data, upstream, settings])
    return prints


def _located(source: str, stages: Sequence[Stage]) -> Path:
    keys = [
        f"{stage.name}.model.backbone.weights"
        for stage in stages
        if stage.config.model.get("backbone", {}).get("weights") == source
        and not (stage.config.get("load_from") or "classifier_weights" in stage.config.model)
    ]
    return locate_weights(source, keys)


def _with_weights_as(settings: dict, digest: Callable[[str], str]) -> dict:
    """Weights from outside count by what is in them, not by where they are.

    A checkpoint replaces the pretrained weights of all parts within, so those need not exist.
    """
    files = {
        key: value if stages_read(value) else digest(value)
        for key, value in settings.items()
        if key.endswith(("weights", "load_from")) and isinstance(value, str)
    }
    within = (lambda source: "replaced") if files else digest
    parts = {k: _with_weights_as(v, within) for k, v in settings.items() if isinstance(v, dict)}
    return settings | parts | files


def _of_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
