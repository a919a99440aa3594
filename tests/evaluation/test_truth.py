from pathlib import Path

import numpy as np
import pytest

from ipm_wsss.errors import InputError
from ipm_wsss.evaluation.folders import score_folders
from ipm_wsss.evaluation.truth import find_truth, masks_in
from ipm_wsss.store.masks import write_mask
from ipm_wsss.structures import Collection, Record

CLASSES = ("background", "cat", "dog", "sofa")
TAGS = [(1,), (2,), (3,), (1, 3), ()] * 12


def truth(folder, values, tags=TAGS, classes=CLASSES):
    """`values` are those in each image's mask."""
    records = [Record(str(number), Path(), own) for number, own in enumerate(tags)]
    for record, own in zip(records, values, strict=True):
        write_mask(folder / f"{record.id}.png", np.resize(np.array(own, np.uint8), (1, 4)))
    sizes = {record.id: (1, 4) for record in records}
    return find_truth(folder, folder, sizes, Collection(Path(), classes, records, []))


@pytest.mark.parametrize(
    ("numbers", "cause"),
    [
        ((0, 2, 1, 3), "'cat' is 2 there but 1 here, 'dog' is 1 there but 2 here.*classes.txt"),
        ((255, 0, 1, 2), "'cat' is 0 there.*renumber"),
        ((0, 1, 1, 1), "0 of 12 images tagged 'dog' have the value 2"),
        ((0, 0, 0, 0), "0 of 24 images tagged 'cat'"),
    ],
)
def test_masks_that_number_the_classes_otherwise_are_refused(tmp_path, numbers, cause):
    with pytest.raises(InputError, match=cause):
        truth(tmp_path, [[numbers[value] for value in (0, *own)] for own in TAGS])


@pytest.mark.parametrize("seed", range(5))
def test_some_wrong_tags_pass(tmp_path, seed):
    chance = np.random.default_rng(seed)
    tags = [(int(chance.integers(1, 4)),) if chance.random() < 0.25 else own for own in TAGS]
    assert len(truth(tmp_path, [(0, *own) for own in TAGS], tags)) == len(TAGS)


def test_black_and_white_masks_pass_unless_they_are_inverted(tmp_path):
    tags = [(1,), ()] * 6
    assert truth(tmp_path, [(0, 255), (0,)] * 6, tags, CLASSES[:2])
    with pytest.raises(InputError, match="'cat' is 0 there but 255 here"):
        truth(tmp_path, [(0, 255), (255,)] * 6, tags, CLASSES[:2])


def test_a_mask_may_end_in_mask(tmp_path):
    for name in ("ours/a", "true/a_mask", "true/face", "true/face_mask"):
        write_mask(tmp_path / f"{name}.png", np.array([[0, 1]], np.uint8))
    assert score_folders(tmp_path / "ours", tmp_path / "true", CLASSES)["mIoU"] == 100
    assert masks_in(tmp_path / "true")["a"].name == "a_mask.png"
    assert masks_in(tmp_path / "true", {"face"})["face"].name == "face_mask.png"
    assert masks_in(tmp_path / "true", {"face", "face_mask"})["face"].name == "face.png"
