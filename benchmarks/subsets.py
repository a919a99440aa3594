"""Writes cut-down copies of a VOC folder, to try the defaults on few classes and few images.

python benchmarks/subsets.py DATA OUT
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.evaluation.truth import masks_in
from ipm_wsss.store.classes import write_classes
from ipm_wsss.store.files import write_text
from ipm_wsss.store.masks import mask_path, read_mask, write_mask
from ipm_wsss.structures import IGNORE, Record


def write_subset(out: Path, records: Sequence[Record], values: Sequence[int]) -> None:
    """Other classes become background."""
    renumbered = np.zeros(256, np.uint8)
    renumbered[[*values, IGNORE]] = [*range(1, len(values) + 1), IGNORE]
    write_classes(out / "classes.txt", [source.classes[value] for value in (0, *values)])
    (out / "JPEGImages").mkdir()
    for record in records:
        (out / "JPEGImages" / record.image.name).symlink_to(record.image.absolute())
        root = ElementTree.Element("annotation")
        for tag in sorted({*record.tags} & {*values}):
            thing = ElementTree.SubElement(root, "object")
            ElementTree.SubElement(thing, "name").text = source.classes[tag]
        write_text(out / f"Annotations/{record.id}.xml", ElementTree.tostring(root, "unicode"))
        if record.id in truth:
            mask = renumbered[read_mask(truth[record.id])]
            write_mask(mask_path(out / "SegmentationClass", record.id), mask)


if __name__ == "__main__":
    data, folder = map(Path, sys.argv[1:])
    source, truth = read_collection(data), masks_in(data / "SegmentationClass")
    for name, names in {"one-class": ["cat"], "three-classes": ["bus", "horse", "sofa"]}.items():
        kept = [source.classes.index(each) for each in names]
        write_subset(folder / name, [r for r in source.training if {*r.tags} & {*kept}], kept)
    scored = [record for record in source.training if record.id in truth]
    for count in (100, 30):
        chosen = scored[:: len(scored) // count][:count]
        write_subset(folder / f"{count}-images", chosen, range(1, len(source.classes)))
