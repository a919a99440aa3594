"""Takes over a run folder of format 1, which had one fingerprint for each stage and no records."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..engine.config import read_config
from ..errors import InputError
from ..store.bands import open_bands
from ..store.files import digest, digest_of_file, is_whole, read_json, visible_files, without_suffix
from ..store.images import opened
from ..store.listing import LISTING_FILE, read_listing
from ..store.run import CLASSES_FILE, MASKS, METRICS_FILE, REPORT_FILE, SUSPECTS_FILE
from ..store.saliency import SaliencyFolder
from ..store.seal import is_unedited
from ..store.shelf import CONFIG_FILE, WEIGHTS_FILE, Made
from ..store.workshop import Workshop
from ..structures import Collection
from .fingerprint import wanted_records
from .stage import Stage

# The arguments in which each transform named its inputs' folders.
_FOLDER_ARGUMENTS = dict(
    LoadFeatures=dict(folder="features"),
    LoadPseudoMask=dict(folder="masks"),
    LoadSaliency=dict(folder="saliency"),
    LoadSeeds=dict(folder="seeds", features="features"),
    SamplePatches=dict(masks="masks"),
)
_OUTDATED = "format 1"  # the key of what no longer fits, whatever it was made from


def is_format1(shop: Workshop) -> bool:
    return shop.manifest.get("ipm_wsss_run_format") == 1


def remembered(run: Path) -> dict[str, Any]:
    """From the metrics, and from the configs that its trainings left."""
    options: dict[str, Any] = {}
    with suppress(OSError, ValueError):
        metrics = read_json(run / METRICS_FILE)
        options = dict(recipe=metrics.get("recipe"), schedule=metrics.get("schedule"))
        for file in (run / stage / CONFIG_FILE for stage in metrics.get("stages", ())):
            with suppress(InputError):
                config = read_config(file)
                options |= dict(data=config.get("data_root"), tags=config.get("tags_file"))
                if metrics.get("saliency") == "given" and config.get("saliency_dir"):
                    options["saliency"] = config.saliency_dir
    return options


def take_stock(shop: Workshop) -> None:
    """Give each stage a record, in memory, of the files that it wrote. None has its key yet."""
    listed = (shop.path / LISTING_FILE).exists() and read_listing(shop.path / LISTING_FILE)[0]
    ids = {record.id for record in listed.training + listed.held_out} if listed else set()
    summaries = [LISTING_FILE, CLASSES_FILE, METRICS_FILE, SUSPECTS_FILE, REPORT_FILE]
    summaries += [f"{name}/{CONFIG_FILE}" for name in shop.manifest["stages"]]
    present = [name for name in summaries if (shop.path / name).is_file()]
    edited = _touched_later(shop.path, present, shop.path / REPORT_FILE)
    shop.manifest["summaries"] = {
        name: digest_of_file(shop.path / name) for name in present if name not in edited
    }
    for name, entry in shop.manifest["stages"].items():
        folder = shop.current.folder(name)
        if folder.parent != shop.path or not folder.is_dir():
            continue
        files = [f for f in visible_files(folder, {".npz", ".png"}) if without_suffix(f) in ids]
        files = [file for file in files if _is_ours(folder / file)]
        digests = {file: digest_of_file(folder / file) for file in files}
        if name == MASKS and entry["done"]:
            digests |= dict.fromkeys(
                _touched_later(folder, files, shop.path / METRICS_FILE), "edited"
            )
        if (folder / WEIGHTS_FILE).is_file() or any(folder.glob("*/vis_data")):
            files = [WEIGHTS_FILE]
        keys = dict.fromkeys(files, _OUTDATED)
        shop.current.records[name] = Made(
            _OUTDATED, {}, entry["reads"], keys, digests, entry["done"], entry.get("seconds", 0)
        )


def recognise(
    shop: Workshop,
    stages: Sequence[Stage],
    collection: Collection,
    photos: Mapping[str, str],
    of_weights: Callable[[str], str],
) -> None:
    """Give today's keys to each stage whose old fingerprint is that of today's inputs."""
    if any(_was_misread(record.image) for record in collection.training + collection.held_out):
        return
    wanted = wanted_records(stages, collection, photos, {}, of_weights)  # it applied no corrections
    training, held_out = (
        _digest([(r.id, photos[r.id]) for r in part])
        for part in (collection.training, collection.held_out)
    )
    tags = _digest([collection.classes, [record.tags for record in collection.training]])
    prints: dict[str, str] = {}
    for stage in stages:
        name, goal = stage.name, wanted[stage.name]
        data = held_out if stage.held_out else [training, None if stage.cache else tags]
        reads = stage.reads_weights_of if stage.held_out else stage.reads
        settings = _old_settings(stage, collection, of_weights)
        prints[name] = _digest([data, [prints[each] for each in reads], settings])
        entry, made = shop.manifest["stages"].get(name, {}), shop.current.made(name)
        if entry.get("fingerprint") == prints[name]:
            keys = {file: key for file, key in goal.keys.items() if file in made.keys}
            digests = {file: known for file, known in made.digests.items() if file in keys}
            shop.current.records[name] = replace(
                goal,
                keys=keys,
                digests=digests,
                done=entry["done"],
                seconds=entry.get("seconds", 0),
            )


def _old_settings(stage: Stage, collection: Collection, of_weights: Callable[[str], str]) -> dict:
    """Today's settings as format 1's configs spelt them."""
    settings = stage.settings(of_weights, lambda name: f"{{run_dir}}/{name}/{WEIGHTS_FILE}")
    dataset = settings[f"{stage.action}_dataloader"]["dataset"]
    folders = {role: f"{{run_dir}}/{name}" for role, name in dataset.pop("inputs", {}).items()}
    if "saliency" in folders:
        settings["saliency_dir"], folders["saliency"] = folders["saliency"], "{saliency_dir}"
        if given := stage.given.get("saliency"):
            maps = SaliencyFolder(given)
            settings["saliency_dir"] = [
                digest_of_file(maps.path(r.id)) for r in collection.training
            ]
    dataset["data_root"] = "{data_root}"
    dataset["pipeline"] = [step for step in dataset["pipeline"] if not step.get("optional")]
    for step in dataset["pipeline"]:
        roles = _FOLDER_ARGUMENTS.get(step["type"], {})
        step |= {argument: folders[role] for argument, role in roles.items() if role in folders}
    del settings["custom_hooks"]
    if stage.action == "test":
        settings.pop("randomness", None)
        hook = dict(type="PseudoLabelHook", out_dir=f"{{run_dir}}/{stage.name}")
        settings["custom_hooks"] = [
            hook | ({} if stage.output == "masks" else {"write": stage.output})
        ]
    return settings


def _was_misread(photo: Path) -> bool:
    """Format 1 scaled deep images otherwise, and took every fourth band for transparency."""
    with opened(photo) as image, photo.open("rb") as file:
        return image.mode[0] in "IF" or open_bands(file) is not None


def _is_ours(path: Path) -> bool:
    return is_whole(path) and (path.suffix == ".npz" or is_unedited(path))


def _touched_later(folder: Path, names: Sequence[str], last: Path) -> list[str]:
    """The files that are newer than the one written `last`, unless a copy made them all so."""
    end = last.stat().st_mtime if last.exists() else math.inf
    later = [name for name in names if (folder / name).stat().st_mtime > end]
    return later if len(later) < len(names) else []


def _digest(content: Any) -> str:
    return digest(json.dumps(content, sort_keys=True).encode())
