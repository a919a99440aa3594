import numpy as np
import pytest
import torch
from PIL import Image

from ipm_wsss.errors import InputError
from ipm_wsss.evaluation.iou import count_pixels, summarise
from ipm_wsss.evaluation.metric import ExactIoUMetric
from ipm_wsss.store.images import write_mask

CLASSES = ["background", "cat", "dog", "bird"]


def counts(tmp_path, predicted, truth):
    write_mask(tmp_path / "a.png", np.array([truth], np.uint8))
    return count_pixels(np.array([predicted], np.uint8), tmp_path / "a.png", len(CLASSES))


def test_one_confusion_over_all_images(tmp_path):
    first = counts(tmp_path, [0, 1, 1, 3, 255], [0, 0, 1, 255, 1])
    second = counts(tmp_path, [0, 2, 1], [0, 1, 1])
    score = summarise([first, second], CLASSES)
    assert score["IoU"] == {"background": 200 / 3, "cat": 40, "dog": 0, "bird": None}
    assert score["mIoU"] == pytest.approx((200 / 3 + 40) / 3)


def test_counts_beyond_float32_stay_exact():
    many, one = np.array([[2**25], [2**25]]), np.array([[0], [1]])
    assert summarise([many, one], ["a"])["mIoU"] == 100 * 2**25 / (2**25 + 1)


@pytest.mark.parametrize(
    ("predicted", "truth", "message"),
    [([0], [4], "a.png has the value 4"), ([9], [0], "has the value 9"), ([0], [0, 0], "is 2x1")],
)
def test_masks_that_do_not_fit_are_refused(tmp_path, predicted, truth, message):
    with pytest.raises(InputError, match=message):
        counts(tmp_path, predicted, truth)


def test_colour_truth_is_refused(tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="mode RGB"):
        count_pixels(np.zeros((1, 1), np.uint8), tmp_path / "a.png", 2)


def test_the_metric_counts_each_image_with_truth_once(tmp_path):
    for name in "ab":
        write_mask(tmp_path / f"{name}.png", np.array([[1]], np.uint8))
    metric = ExactIoUMetric(str(tmp_path))
    metric.dataset_meta = dict(classes=CLASSES)
    for name, value in [("a", 1), ("b", 0), ("a", 1), ("no truth", 2)]:
        metric.process(
            None, [dict(image_id=name, pred_sem_seg=dict(data=torch.tensor([[[value]]])))]
        )
    assert metric.evaluate(4) == {"mIoU": 25, "images": 2, "IoU/background": 0, "IoU/cat": 50}
