import numpy as np
import pytest
from PIL import Image

import ipm_wsss


@pytest.fixture(scope="module")
def segmenter(run_without_background):
    return ipm_wsss.Segmenter(run_without_background, device="cpu")


@pytest.fixture
def paths(shapes):
    return [shapes / f"JPEGImages/shapes_000{number}.jpg" for number in (7, 8, 9)]


def test_a_list_gives_a_list(segmenter, paths):
    masks = segmenter.predict([paths[0], Image.open(paths[1]), np.array(Image.open(paths[2]))])
    assert [m.tolist() for m in masks] == [segmenter.predict(path).tolist() for path in paths]
    assert [each.size for each in segmenter.overlay(paths)] == [m.shape[::-1] for m in masks]
    assert segmenter.predict([]) == []


def test_probabilities_agree_with_the_mask(segmenter, paths):
    maps, mask = segmenter.probabilities(paths[0]), segmenter.predict(paths[0])
    assert maps.shape == (4, *mask.shape) and np.allclose(maps.sum(axis=0), 1, atol=1e-3)
    assert (maps.argmax(axis=0) == mask).mean() > 0.99
    assert segmenter.probabilities(paths[0], max_side=32).shape[2] == 32


def test_regions_make_up_the_mask(segmenter, paths):
    found = segmenter.regions(paths)
    assert any(found)
    for regions, mask in zip(found, segmenter.predict(paths), strict=True):
        areas = [region.area for region in regions]
        assert areas == sorted(areas, reverse=True) and sum(areas) == np.count_nonzero(mask)
        for region in regions:
            left, top, width, height = region.box
            assert (mask[top : top + height, left : left + width] == region.value).any()
            assert region.name == segmenter.classes[region.value] and 0 < region.confidence <= 1
            assert (region.outline >= (left, top)).all()


@pytest.mark.parametrize(
    ("photo", "message"),
    [
        (b"\xff\xd8", "not bytes. Open it with"),
        (None, "not NoneType"),
        ([[1, 2]], "not list"),
        ("nowhere.jpg", "nowhere.jpg"),
        (np.zeros((2, 4, 4, 3), np.uint8), "must be uint8"),
        (np.zeros((0, 4, 3), np.uint8), "must have pixels"),
        (Image.new("RGB", (0, 4)), "must have pixels"),
    ],
)
def test_what_is_no_photo(segmenter, photo, message):
    with pytest.raises(ipm_wsss.InputError, match=message):
        segmenter.predict(photo)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (dict(device="gpu"), "Cannot use the device 'gpu'"),
        (dict(device="cuda:99"), "Cannot use the device"),
        (dict(tile=-1), "`tile` must be"),
        (dict(run=None), "`run` must be"),
        (dict(run="nowhere"), "has no trained segmenter"),
    ],
)
def test_wrong_arguments(dino_run, arguments, message):
    with pytest.raises(ipm_wsss.InputError, match=message):
        ipm_wsss.Segmenter(**dict(run=dino_run) | arguments)
