"""The MMEngine metric."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.dist import all_gather_object
from mmengine.evaluator import BaseMetric
from mmengine.logging import print_log
from mmseg.registry import METRICS

from .iou import Counts, as_table, count_pixels, summarise
from .truth import masks_in


@METRICS.register_module()
class ExactIoUMetric(BaseMetric):
    """`mIoU`, `IoU/<class>` and `images`, over the images that have a mask in `truth`.

    Counts are integers, and an image that a padding sampler repeats counts once.
    Where no image has a true mask, the result is empty.
    """

    default_prefix = ""

    def __init__(self, truth: str) -> None:
        super().__init__()
        self.truth = truth
        self._true_masks = masks_in(Path(truth)) if Path(truth).is_dir() else {}

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            image_id = sample.get("image_id") or Path(sample["img_path"]).stem
            if image_id in self._true_masks:
                mask = sample["pred_sem_seg"]["data"][0].byte().cpu().numpy()
                labels = len(self.dataset_meta["classes"]), sample.get("has_background", True)
                counts = count_pixels(mask, self._true_masks[image_id], *labels)
                self.results.append((image_id, counts))

    def evaluate(self, size: int) -> dict[str, float]:
        # MMEngine's own gathering assumes one result for every image, and a shared disk.
        results = [result for rank in all_gather_object(self.results) for result in rank]
        self.results.clear()
        return self.compute_metrics(results)

    def compute_metrics(self, results: list[tuple[str, Counts]]) -> dict[str, float]:
        if not results:
            print_log(f"No image has a true mask in {self.truth}: nothing scored.", "current")
            return {}
        score = summarise(list(dict(results).values()), self.dataset_meta["classes"])
        print_log("\n" + as_table(score), "current")
        by_class = {f"IoU/{name}": iou for name, iou in score["IoU"].items() if iou is not None}
        return {"mIoU": score["mIoU"], "images": score["images"], **by_class}
