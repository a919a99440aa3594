"""Seeds scored at their best threshold, as papers report them. No stage uses the result."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..ops.maps import resize
from ..store.cams import cam_path, read_cam
from ..store.masks import read_mask
from .iou import Counts, counts_in, summarise

THRESHOLDS = tuple(step / 20 for step in range(1, 15))


def best_threshold(
    seeds: Path, true_masks: dict[str, Path], classes: Sequence[str]
) -> tuple[float, float]:
    """The threshold and its mIoU, over the seeds that have a true mask."""
    counts: dict[float, list[Counts]] = {threshold: [] for threshold in THRESHOLDS}
    for image_id, truth in true_masks.items():
        if not cam_path(seeds, image_id).exists():
            continue
        cam = read_cam(cam_path(seeds, image_id))
        scores, labels = np.zeros(cam.image_size), np.zeros(cam.image_size, np.uint8)
        if len(cam.class_ids):
            best = resize(cam.scores, cam.image_size).max(dim=0)
            scores, labels = best.values.numpy(), cam.class_ids[best.indices].byte().numpy()
        shape = (len(THRESHOLDS) + 1, 256, len(classes))
        cells = (np.searchsorted(THRESHOLDS, scores), read_mask(truth), labels)
        pixels = np.bincount(np.ravel_multi_index(cells, shape).ravel(), minlength=np.prod(shape))
        # By true and predicted value, the pixels that beat no threshold or more, one or more, ...
        everything, *over = pixels.reshape(shape)[::-1].cumsum(axis=0)[::-1]
        for kept, own in zip(over, counts.values(), strict=True):
            confusion = np.pad(kept, ((0, 0), (0, 256 - len(classes))))
            confusion[:, 0] += (everything - kept).sum(axis=1)
            own.append(counts_in(confusion, truth, len(classes)))
    scored = {threshold: summarise(own, classes)["mIoU"] for threshold, own in counts.items()}
    return max(scored.items(), key=lambda pair: pair[1])
