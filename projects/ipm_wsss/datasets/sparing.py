"""`--val`: training images that get masks, but that the segmenter is only judged on."""

from collections import Counter, defaultdict
from dataclasses import replace

from ..errors import InputError
from ..structures import Collection, Record


def sparing(collection: Collection, share: float) -> Collection:
    """Spares the last names of each class, since neighbours in a folder are often near copies."""
    if not 0 <= share < 1:
        raise InputError(f"--val is a share of the images, such as 0.2, and cannot be {share}.")
    counts = Counter(tag for record in collection.training for tag in record.tags)
    by_rarest_tag = defaultdict(list)
    for record in collection.training:
        by_rarest_tag[min(record.tags, key=counts.__getitem__, default=0)].append(record.id)
    spared = frozenset(
        name
        for names in by_rarest_tag.values()
        for name in names[max(1, len(names) - round(share * len(names))) :]
    )
    if share and not spared:
        raise InputError(f"--val {share} would hold out no image. Give a larger share.")
    return replace(collection, spared=spared)


def judged_on(collection: Collection) -> list[Record]:
    """The images that the segmenter has not seen, without their tags."""
    spared = (record for record in collection.training if record.id in collection.spared)
    return collection.held_out + [replace(record, tags=()) for record in spared]
