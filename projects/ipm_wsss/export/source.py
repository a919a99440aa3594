"""The images and masks to export: a run's own, or those in a folder that `predict` wrote."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from PIL import ExifTags, Image
from tqdm import tqdm

from ..datasets.sparing import sparing
from ..errors import InputError
from ..geometry.outlines import Outline, outlines_of
from ..geometry.regions import Region, regions_of, values_in
from ..store.images import Pixels, inspect_photo, opened, read_photo
from ..store.instances import read_instances
from ..store.listing import LISTING_FILE, read_listing
from ..store.masks import mask_path, read_painted_mask, write_mask
from ..store.predictions import PredictionLog
from ..store.run import MASKS, SUSPECTS_FILE, Run, read_manifest
from ..store.seal import is_unedited
from ..structures import Collection, Record
from .selection import Selection
from .suspects import suspects_in, unsure_among

_USUAL_SHARE = 0.1


@dataclass(frozen=True)
class Source:
    collection: Collection
    masks: Path
    photos: dict[str, str]  # digests, where they are known
    run: Path  # the run that made the masks
    is_predicted: bool
    notes: list[str] = field(default_factory=list)

    def records(self) -> Iterator[Record]:
        return iter(tqdm(self.collection.training, "export", unit="image", disable=None))

    def split_records(self) -> Iterator[tuple[Record, bool]]:
        """Each with whether it is for validation."""
        return ((record, record.id in self.collection.spared) for record in self.records())

    def mask(self, record: Record) -> Pixels:
        mask = read_painted_mask(path := mask_path(self.masks, record.id))
        if (highest := max(values_in(mask), default=0)) >= len(self.collection.classes):
            raise InputError(f"{path} has the value {highest}, which names no class.")
        return mask

    def objects(self, record: Record, mask: Pixels) -> Iterator[tuple[Region, list[Outline]]]:
        for region in regions_of(mask, read_instances(mask_path(self.masks, record.id))):
            yield region, outlines_of(region, max(mask.shape))

    def copy_mask(self, record: Record, copy: Path) -> None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        if is_unedited(file := mask_path(self.masks, record.id)):
            shutil.copyfile(file, copy)
        else:  # an editor may have saved it in colours
            write_mask(copy, self.mask(record))

    def copy_photo(self, record: Record, copy: Path) -> None:
        """Every photo becomes an upright RGB JPEG, which all loaders read alike."""
        command = "predict" if self.is_predicted else "run"
        remedy = f"Give `{command}` the photos as they are now, then export."
        if not record.image.is_file():
            raise InputError(f"{record.image} is gone. {remedy}")
        if inspect_photo(record.image) != inspect_photo(mask_path(self.masks, record.id)):
            raise InputError(f"{record.image} has another size than its mask. {remedy}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        with opened(record.image) as image:
            upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            plain = upright and (image.format, image.mode) == ("JPEG", "RGB")
        if plain:
            shutil.copyfile(record.image, copy)
        else:
            Image.fromarray(read_photo(record.image)[0]).save(copy, quality=95, subsampling=0)


def open_source(path: Path, is_predicted: bool, selection: Selection, splits: bool) -> Source:
    """The split comes first, so that leaving masks out moves no other image across it."""
    source = _predicted(path) if is_predicted else _of_run(path)
    collection, notes = source.collection, list[str]()
    if splits:
        collection = _split(collection, selection.val, source.run)
    if selection.leaves_out:
        records = collection.training
        if is_predicted:
            suspects = unsure_among(PredictionLog(path).predictions, selection)
        else:
            suspects, notes = suspects_in(path / SUSPECTS_FILE, records, selection)
        notes.append(f"{len(suspects)} of {len(records)} masks are left out as suspects.")
        if all(record.id in suspects or record.id in collection.spared for record in records):
            raise InputError(
                "Without the suspects, no mask would be left to train on. "
                "Give a low --min-confidence, without --skip-suspects."
            )
        kept = [record for record in records if record.id not in suspects]
        collection = replace(collection, training=kept, spared=collection.spared - suspects)
    if splits and not collection.spared and selection.val != 0:
        notes.append("There are too few images to set any apart for validation.")
    return replace(source, collection=collection, notes=notes)


def _split(collection: Collection, share: float | None, run: Path) -> Collection:
    """As `run --val` does, so that the same share sets the same images apart."""
    if share is not None:
        return sparing(collection, share)
    with suppress(InputError):  # a share that nobody asked for may come to no image
        return sparing(collection, read_manifest(run).get("options", {}).get("val", _USUAL_SHARE))
    return collection


def _of_run(path: Path) -> Source:
    run = Run(path)
    if not (run.manifest or (path / LISTING_FILE).is_file()):
        raise InputError(f"{path} is not the folder of a run, nor one that `predict` wrote.")
    collection, photos = run.masked_images(), read_listing(path / LISTING_FILE)[1]
    return Source(collection, run.folder(MASKS), photos, path, is_predicted=False)


def _predicted(path: Path) -> Source:
    log = PredictionLog(path)
    if not (log.is_finished and (predictions := log.predictions)):
        raise InputError(f"The predictions in {path} are not complete. Give `predict` again.")
    photos = {each.id: each.photo for each in predictions}
    return Source(log.collection, path, photos, log.run, is_predicted=True)
