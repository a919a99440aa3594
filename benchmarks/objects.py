"""How well the exports' objects match a VOC folder's boxes, with SAM's regions and without.

    python benchmarks/objects.py DATA RUN

An object is found if its box has an IoU over 0.5 with a true box of its class.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import torch
from scipy.optimize import linear_sum_assignment
from sets import print_row
from torchvision.ops import box_convert, box_iou

from ipm_wsss.geometry.regions import Region, regions_of
from ipm_wsss.store.instances import read_instances
from ipm_wsss.store.run import Run

CORNERS = ("xmin", "ymin", "xmax", "ymax")


def matches(regions: list[Region], things: list[ElementTree.Element]) -> int:
    if not (regions and things):
        return 0
    ours = box_convert(torch.tensor([region.box for region in regions]), "xywh", "xyxy")
    true = torch.tensor([[float(t.findtext(f"bndbox/{c}")) for c in CORNERS] for t in things])
    alike = [[classes[r.value] == t.findtext("name") for t in things] for r in regions]
    fitting = ((box_iou(ours, true) > 0.5) & torch.tensor(alike)).numpy()
    return int(fitting[linear_sum_assignment(fitting, maximize=True)].sum())


if __name__ == "__main__":
    data, run = Path(sys.argv[1]), Run(Path(sys.argv[2]))
    classes, counts = run.collection.classes, {"Connected": Counter(), "SAM's": Counter()}
    for record in run.collection.training:
        things = ElementTree.parse(data / f"Annotations/{record.id}.xml").findall("object")
        numberings = (None, read_instances(run.mask_file(record.id)))
        for count, numbers in zip(counts.values(), numberings, strict=True):
            regions = list(regions_of(run.mask(record.id), numbers))
            count.update(ours=len(regions), true=len(things), found=matches(regions, things))
    print_row("Regions", "Objects", "True boxes", "Precision", "Recall", heading=True)
    for name, count in counts.items():
        shares = (f"{count['found'] / max(1, count[whole]):.1%}" for whole in ("ours", "true"))
        print_row(name, str(count["ours"]), str(count["true"]), *shares)
