"""How editable the outlines of a COCO export are, and how well they redraw the masks."""

import argparse
from pathlib import Path
from statistics import median

import numpy as np
from pycocotools.coco import COCO

from ipm_wsss.store.files import without_suffix
from ipm_wsss.store.masks import mask_path, read_mask
from ipm_wsss.structures import IGNORE

_SPECK, _LARGE = 25, 96**2  # areas in pixels; the second is COCO's own limit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="the JSON file")
    parser.add_argument("masks", type=Path, help="the folder that it was exported from")
    args = parser.parse_args()
    coco, both, either = COCO(args.export), 0, 0
    for number, image in coco.imgs.items():
        mask = read_mask(mask_path(args.masks, without_suffix(image["file_name"])))
        mask, drawn = np.where(mask == IGNORE, 0, mask), np.zeros_like(mask)
        for annotation in coco.imgToAnns[number]:
            drawn[coco.annToMask(annotation) > 0] = annotation["category_id"]
        both += np.count_nonzero((mask == drawn) & (mask > 0))
        either += np.count_nonzero(mask | drawn)
    found = coco.anns.values()
    specks = sum(each["area"] < _SPECK for each in found)
    corners = [sum(map(len, each["segmentation"])) // 2 for each in found if each["area"] > _LARGE]
    print(f"{len(found)} outlines in {len(coco.imgs)} images; specks: {specks / len(found):.1%}")
    print(f"median corners of the {len(corners)} large ones: {median(corners or [0])}")
    print(f"IoU of the redrawn outlines with the masks: {both / either:.1%}")


if __name__ == "__main__":
    main()
