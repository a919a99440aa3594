"""Keys: digests of all that a result is made from, to tell whether a stored one still holds.

What depends on one image is keyed by that image, so that a new photo leaves the others' be.
Everything counts by content, so copying or moving the data changes nothing.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from ..engine.config import lookup
from ..store.files import digest, digest_of_file
from ..store.saliency import SaliencyFolder
from ..store.shelf import Made
from ..store.weights import locate_weights
from ..structures import Collection
from ..threads import in_threads
from .stage import Stage

_KEY_LENGTH = 24


def photo_digests(collection: Collection) -> dict[str, str]:
    records = collection.training + collection.held_out
    return dict(in_threads(lambda record: (record.id, digest_of_file(record.image)), records))


def weights_digests(stages: Sequence[Stage]) -> Callable[[str], str]:
    """The function downloads pretrained weights, so a run that cannot get them stops early."""

    @cache
    def of_weights(source: str) -> str:
        keys = [
            f"{stage.name}.{key}"
            for stage in stages
            for key in ("model.backbone.weights", "model.refiner.sam_weights")
            if lookup(stage.config, key) == source
            and not (stage.reads_weights_of or stage.held_out)
        ]
        return digest_of_file(locate_weights(source, keys))

    return of_weights


def wanted_records(
    stages: Sequence[Stage],
    collection: Collection,
    photos: Mapping[str, str],
    corrections: Mapping[str, str],
    of_weights: Callable[[str], str],
) -> dict[str, Made]:
    """What each stage's record will be once it is up to date."""
    wanted: dict[str, Made] = {}
    by_image: dict[str, dict[str, str]] = {}
    for stage in stages:
        records = stage.records(collection)
        settings = _flat(stage.settings(of_weights, str))
        shared = {f"`{name}`": wanted[name].key for name in stage.reads_weights_of}
        own: dict[str, list] = {"the photos": [photos[r.id] for r in records]}
        own |= {f"`{n}`": [by_image[n][r.id] for r in records] for n in stage.reads_files_of}
        if not (stage.cache or collection.has_background):
            shared["--no-background"] = "given"
        if not stage.cache:
            own["the tags"] = [r.tags for r in records]
        if stage.action == "train":
            shared["the classes"] = key_of(collection.classes)
        if stage.corrected:
            own["the corrections"] = [corrections.get(r.id) for r in records]
        for name, folder in stage.given.items():
            maps = SaliencyFolder(folder)
            own[f"the {name} maps"] = [digest_of_file(maps.path(r.id)) for r in records]

        common = key_of([settings, shared])
        keys = [key_of([common, row]) for row in zip(*own.values(), strict=True)]
        by_image[stage.name] = {r.id: key for r, key in zip(records, keys, strict=True)}
        whole = key_of([[r.id for r in records], keys])
        files = dict(zip(stage.files(records), keys, strict=True))
        # Of tags and corrections, only those that exist: a new photo without one changes neither.
        parts = {
            n: [(r.id, v) for r, v in zip(records, c, strict=True) if v] for n, c in own.items()
        }
        sources = settings | shared | {name: key_of(part) for name, part in parts.items()}
        files = dict.fromkeys(files, whole) if stage.action == "train" else files
        wanted[stage.name] = Made(whole, sources, stage.reads, files)
    return wanted


def key_of(content: Any) -> str:
    return digest(json.dumps(content, sort_keys=True).encode())[:_KEY_LENGTH]


def _flat(settings: Any, prefix: str = "") -> dict[str, str]:
    """Each value as text, under its key as `--cfg-options` spells it."""
    if isinstance(settings, list) and any(isinstance(item, dict) for item in settings):
        settings = dict(enumerate(settings))
    if not isinstance(settings, dict):
        return {prefix[:-1]: json.dumps(settings, sort_keys=True, default=repr)}
    return {
        k: v for name, item in settings.items() for k, v in _flat(item, f"{prefix}{name}.").items()
    }
