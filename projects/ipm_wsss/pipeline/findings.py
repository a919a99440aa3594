"""The numbers for each mask that `predict` writes."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.structures import SegDataSample

from ..geometry.confidence import confidence_in
from ..geometry.regions import Region, regions_of
from ..models.base import Samples
from ..store.files import digest_of_file
from ..store.images import Pixels
from ..store.masks import mask_path
from ..store.predictions import Finding, Prediction, PredictionLog


class FindingsHook(Hook):
    """Logs each mask once it is on the disk. `segmenter` and `photos` are digests."""

    priority = "LOW"  # after the hook that writes the masks

    def __init__(self, log: PredictionLog, segmenter: str, photos: Mapping[str, str]) -> None:
        self.log, self.segmenter, self.photos = log, segmenter, photos

    def after_test_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Samples = ()
    ) -> None:
        for sample in outputs:
            name, image = sample.image_id, str(Path(sample.img_path).absolute())
            written = digest_of_file(mask_path(self.log.folder, name))
            findings = findings_in(mask_of(sample), probabilities_of(sample))
            self.log.add(
                Prediction(name, image, self.segmenter, self.photos[name], written, findings)
            )


def mask_of(sample: SegDataSample) -> Pixels:
    return sample.pred_sem_seg.data[0].byte().cpu().numpy()


def probabilities_of(sample: SegDataSample) -> dict[int, np.ndarray]:
    """Coarse maps by mask value. The values that are left out have no chance anywhere."""
    values, probabilities = sample.class_scores
    return dict(zip(values.tolist(), probabilities.float().cpu().numpy(), strict=True))


def findings_in(mask: Pixels, probabilities: Mapping[int, np.ndarray]) -> list[Finding]:
    """One for each class. The background has one only where nothing else was found."""
    size, findings = (mask.shape[0], mask.shape[1]), []
    regions = regions_of(mask) if mask.any() else [Region(0, 0, 0, mask == 0)]
    for value, group in groupby(regions, lambda region: region.value):
        measured = [(region.area, confidence_in(region, probabilities, size)) for region in group]
        areas, confidences = zip(*measured, strict=True)
        area, confidence = sum(areas), float(np.average(confidences, weights=areas))
        findings.append(Finding(value, area, area / mask.size, len(areas), confidence))
    return findings
