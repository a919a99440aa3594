"""Reads and checks everything that a run will need. It changes nothing on the disk."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from ..datasets.check import check_images
from ..datasets.class_order import keeping_values
from ..datasets.readers import read_collection
from ..datasets.readers.options import READ_OPTIONS
from ..datasets.readers.voc import TRUTH
from ..datasets.sparing import judged_on, sparing
from ..errors import InputError
from ..evaluation.truth import find_truth
from ..importing import read_given
from ..store.classes import read_classes
from ..store.corrections import Corrections
from ..store.listing import LISTING_FILE, read_listing
from ..store.mended_tags import with_mended_tags
from ..store.run import CLASSES_FILE, CORRECTIONS, MASKS, SEGMENTER, VALIDATION
from ..store.workshop import Workshop
from ..structures import Collection, Size
from . import format1
from .choices import Choices
from .fingerprint import photo_digests, wanted_records, weights_digests
from .jobs import Job, jobs_left
from .plan import plan, takes_saliency, takes_tiles
from .preflight import check_jobs, check_stages
from .stage import Stage

_LARGEST_PHOTO = 64e6  # pixels. What is larger is a scan or a map, and is tiled unasked
_USUAL_TILE = 2048


@dataclass(frozen=True)
class Survey:
    data: Path
    choices: Choices  # with what the run remembered
    collection: Collection
    photos: dict[str, str]  # digests
    true_masks: dict[str, Path]
    corrections: Corrections
    stages: list[Stage]
    jobs: dict[str, Job]
    disk_needed: int
    table: Collection  # before tags were mended


def survey(
    shop: Workshop,
    data: Path,
    typed: Choices,
    until: str | None,
    nproc: int,
    scored_only: bool,
    marks: Path | None = None,
) -> Survey:
    old = format1.is_format1(shop)
    if old:
        format1.take_stock(shop)
    choices = _recalled(typed, format1.remembered(shop.path) if old else shop.options, data)

    known_classes, known_photos = _known(shop)
    table = keeping_values(_read(data, choices, typed, marks), known_classes, data)
    collection = with_mended_tags(table, shop.path)
    sizes = check_images(collection.training + collection.held_out, collection.problems)
    true_masks = find_truth(choices.path("truth"), data / TRUTH, sizes, table)

    collection = sparing(collection, choices.val or 0)
    known = {*true_masks, *collection.held_out_tags, *collection.spared}
    can_validate = any(record.id in known for record in judged_on(collection))
    photos = photo_digests(collection)
    given = read_given(marks, shop.path, collection, sizes, photos)
    collection.notes.extend(given.notes)
    corrections = Corrections(shop, collection, sizes, photos, known_photos, given)

    goals = {until} if until else {MASKS, VALIDATION if can_validate else SEGMENTER}
    stages = plan(_with_tile(choices, sizes.values()), goals, bool(corrections.digests))
    check_stages(stages, collection, nproc)
    of_weights = weights_digests(stages)
    if old:
        format1.recognise(shop, plan(choices, shop.current.records), collection, photos, of_weights)
    wanted = wanted_records(stages, collection, photos, corrections.digests, of_weights)
    jobs = jobs_left(stages, wanted, collection, shop, true_masks if scored_only else None)
    # Such an option changes a training's saved config, and so `predict`, without making a job.
    retuned = any("test_cfg" in key for key in typed.options)
    also = [stage for stage in stages if retuned and stage.action == "train"]
    needed = check_jobs(list(jobs.values()), also, collection, sizes, shop)
    return Survey(
        data, choices, collection, photos, true_masks, corrections, stages, jobs, needed, table
    )


def _with_tile(choices: Choices, sizes: Iterable[Size]) -> Choices:
    huge = median(height * width for height, width in sizes) > _LARGEST_PHOTO
    if (choices.tile or huge) and takes_tiles(choices):
        return replace(choices, tile=choices.tile or _USUAL_TILE)
    if choices.tile:
        raise InputError(
            "Only the dino recipes with their own segmenter learn from tiles. Give --tile 0 here; "
            "`predict --tile` works with every segmenter."
        )
    return choices


def _recalled(typed: Choices, remembered: dict, data: Path) -> Choices:
    choices = replace(typed, saliency=typed.saliency or "").recalling(remembered, data)
    if takes_saliency(choices):
        return typed.recalling(remembered, data)
    if typed.saliency:
        raise InputError(
            f"The recipe {choices.recipe_name} reads no --saliency; eps and eps-ipm do."
        )
    return choices


def _read(data: Path, choices: Choices, typed: Choices, marks: Path | None) -> Collection:
    skipped = [*filter(None, (*map(choices.path, ("truth", "saliency")), marks))]
    try:
        return read_collection(data, choices.path("tags"), skipped, choices.reading)
    except InputError as error:
        names = [n for n in ("tags", *READ_OPTIONS) if getattr(choices, n) != getattr(typed, n)]
        names = [name for name in names if name != "no_background"]  # its error names the remedy
        if not names:
            raise
        options = ", ".join(f"--{n.replace('_', '-').replace('columns', 'column')}" for n in names)
        raise InputError(
            f"{error}\nThe run remembers {options}. An empty value ('') makes it forget one."
        ) from error


def _known(shop: Workshop) -> tuple[Sequence[str], dict[str, str]]:
    """The classes whose values are taken, and the digests of the photos that the masks are of."""
    drawn = any(any((shop.path / name).rglob("*.png")) for name in (MASKS, CORRECTIONS))
    if not (drawn or MASKS in shop.current.records):
        return (), {}
    with suppress(InputError):
        collection, photos = read_listing(shop.path / LISTING_FILE)
        return collection.classes, photos
    return read_classes(shop.path / CLASSES_FILE), {}
