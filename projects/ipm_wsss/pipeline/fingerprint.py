"""Digests that tell whether a stored stage was made from today's inputs."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..engine.config import stages_read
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
        settings = _with_weights_as(stage.settings, lambda source: of_file(locate_weights(source)))
        upstream = [prints.get(name) for name in sorted(stage.reads)]
        prints[stage.name] = _digest([data, upstream, settings])
    return prints


def _with_weights_as(settings: dict, digest: Any) -> dict:
    """Pretrained weights count by what is in them, not by where they are."""

    def entries() -> Iterator[tuple[str, Any]]:
        for key, value in settings.items():
            if isinstance(value, dict):
                value = _with_weights_as(value, digest)
            elif key.endswith("weights") and isinstance(value, str) and not stages_read(value):
                value = digest(value)
            yield key, value

    return dict(entries())


def _of_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
