"""Writes cut-down copies of a VOC folder, to try the defaults on few classes and few images.

python benchmarks/subsets.py DATA OUT
python benchmarks/accuracy.py OUT RUNS
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.engine.trial_loop import some_of_each_class
from ipm_wsss.evaluation.truth import masks_in
from ipm_wsss.store.classes import write_classes
from ipm_wsss.store.files import write_text
from ipm_wsss.store.masks import mask_path, read_mask, write_mask
from ipm_wsss.structures import IGNORE, Record


def write_subset(
    out: Path, training: Sequence[Record], values: Sequence[int], held_out: Sequence[Record] = ()
) -> None:
    """Other classes become background."""
    renumbered = np.zeros(256, np.uint8)
    renumbered[[*values, IGNORE]] = [*range(1, len(values) + 1), IGNORE]
    write_classes(out / "classes.txt", [source.classes[value] for value in (0, *values)])
    (out / "JPEGImages").mkdir()
    for name, records in dict(train=training, val=held_out).items():
        if records:
            ids = "".join(f"{record.id}\n" for record in records)
            write_text(out / f"ImageSets/Segmentation/{name}.txt", ids)
    for record in (*training, *held_out):
        (out / "JPEGImages" / record.image.name).symlink_to(record.image.absolute())
        root = ElementTree.Element("annotation")
        for tag in sorted({*source.held_out_tags.get(record.id, record.tags)} & {*values}):
            thing = ElementTree.SubElement(root, "object")
            ElementTree.SubElement(thing, "name").text = source.classes[tag]
        write_text(out / f"Annotations/{record.id}.xml", ElementTree.tostring(root, "unicode"))
        if record.id in truth:
            mask = renumbered[read_mask(truth[record.id])]
            write_mask(mask_path(out / "SegmentationClass", record.id), mask)


def images_a_class(count: int) -> list[Record]:
    """Those with true masks first. A common class has more, from the images of the others."""
    chosen = [scored[index] for index in some_of_each_class([r.tags for r in scored], count)]
    for record in source.training:
        known = [sum(tag in each.tags for each in chosen) for tag in record.tags]
        if record.id not in truth and min(known, default=count) < count:
            chosen.append(record)
    return chosen


if __name__ == "__main__":
    data, folder = map(Path, sys.argv[1:])
    source, truth = read_collection(data), masks_in(data / "SegmentationClass")
    scored = [record for record in source.training if record.id in truth]
    for name, names in {"one-class": ["cat"], "three-classes": ["bus", "horse", "sofa"]}.items():
        kept = [source.classes.index(each) for each in names]
        write_subset(folder / name, [r for r in source.training if {*r.tags} & {*kept}], kept)
    for count in (8, 30):
        every_class = range(1, len(source.classes))
        write_subset(
            folder / f"{count}-a-class", images_a_class(count), every_class, source.held_out
        )
    car = source.classes.index("car")
    cars = [record for record in scored if car in record.tags]
    cars.sort(key=lambda record: np.mean(read_mask(truth[record.id]) == car))
    write_subset(folder / "8-streets", cars[:8], [car])  # where the cars are smallest
    write_subset(folder / "8-cars", cars[-8:], [car])
