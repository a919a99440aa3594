import numpy as np
import pytest
import torch
from PIL import Image

from ipm_wsss.errors import InputError
from ipm_wsss.evaluation.iou import count_pixels, summarise
from ipm_wsss.evaluation.metric import ExactIoUMetric
from ipm_wsss.store.masks import read_mask, write_mask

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
    many, one = np.array([[2**25]] * 3 + [[0]]), np.array([[0], [1], [0], [0]])
    assert summarise([many, one], ["a"])["mIoU"] == 100 * 2**25 / (2**25 + 1)


@pytest.mark.parametrize(
    ("predicted", "truth", "message"),
    [([0], [4], "a.png has the value 4"), ([9], [0], "has the value 9"), ([0], [0, 0], "is 2x1")],
)
def test_masks_that_do_not_fit_are_refused(tmp_path, predicted, truth, message):
    with pytest.raises(InputError, match=message):
        counts(tmp_path, predicted, truth)


@pytest.mark.parametrize(
    "pixels",
    [
        np.array([[[0, 0, 0], [0, 128, 0], [224, 224, 192]]], np.uint8),
        np.array([[[0, 0, 0], [2, 2, 2], [255, 255, 255]]], np.uint8),
        np.array([[0, 2, 255]], np.uint16),
    ],
    ids=["VOC's colours", "grey as RGB", "16 bits"],
)
def test_truth_as_other_tools_save_it(tmp_path, pixels):
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert read_mask(tmp_path / "a.png").tolist() == [[0, 2, 255]]


def test_truth_in_unknown_colours_is_refused(tmp_path):
    Image.new("RGB", (1, 1), (250, 10, 10)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"RGB mask.*\(250, 10, 10\)"):
        count_pixels(np.zeros((1, 1), np.uint8), tmp_path / "a.png", 2)


def test_black_and_white_truth_is_one_class(tmp_path):
    write_mask(tmp_path / "a.png", np.array([[0, 0, 0, 255, 255]], np.uint8))
    predicted = np.array([[0, 0, 1, 1, 0]], np.uint8)
    score = summarise([count_pixels(predicted, tmp_path / "a.png", 2)], CLASSES[:2])
    assert score["IoU"] == {"background": 50, "cat": 100 / 3}
    with pytest.raises(InputError, match="only 0 and 255"):
        summarise([count_pixels(predicted, tmp_path / "a.png", 4)], CLASSES)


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
