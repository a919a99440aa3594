import cv2
import numpy as np
import pytest

from drawn import iou, scene
from ipm_wsss.geometry.drawing import drawn
from ipm_wsss.geometry.outlines import exact_outlines_of, outlines_of
from ipm_wsss.geometry.regions import cropped, regions_of


def pixels_of(regions, size):
    pixels = np.zeros(size, bool)
    for region in regions:
        pixels[region.window] |= region.pixels
    return pixels


def redrawn(outlines, size):
    return pixels_of((drawn(each.value, [each.polygon], size) for each in outlines), size)


def test_exact_outlines_keep_holes_islands_and_single_pixels():
    for seed in range(20):
        pixels = np.random.default_rng(seed).random((12, 15)) < 0.3 + seed / 40
        assert (redrawn(exact_outlines_of(cropped(1, pixels)), pixels.shape) == pixels).all()


def test_a_ragged_object_gets_few_corners_and_keeps_its_shape():
    mask = cv2.circle(np.zeros((360, 480), np.uint8), (240, 180), 120, 1, -1)
    rough = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 2)
    rough += np.random.default_rng(0).uniform(-0.3, 0.3, mask.shape)
    region = max(regions_of((rough > 0.5).astype(np.uint8)), key=lambda region: region.area)
    (exact,), (outline,) = exact_outlines_of(region), outlines_of(region, 480)
    assert len(outline.polygon) < 100 and len(exact.polygon) > 1000
    assert iou(redrawn([outline], mask.shape), pixels_of([region], mask.shape)) >= 0.98


def test_a_ring_a_box_and_a_crack_are_redrawn_by_pycocotools():
    codec = pytest.importorskip("pycocotools.mask")
    mask = scene(0)
    for region in regions_of(mask):
        (outline,) = outlines_of(region, max(mask.shape))
        theirs = codec.decode(codec.frPyObjects([outline.polygon.ravel().tolist()], *mask.shape))
        assert iou(theirs[..., 0] > 0, mask == region.value) > 0.95
        assert (len(outline.polygon) == 4) == (region.value == 2)


def test_instances_split_a_region_and_join_parts_and_leave_no_sliver():
    mask, instances = np.zeros((20, 60), np.uint8), np.zeros((20, 60), np.uint16)
    mask[:10, :20] = mask[:10, 30:35] = mask[12:, 50:] = 1
    instances[:9, :10] = 300  # a row less than the mask has
    instances[:10, 10:20] = instances[:10, 30:35] = 2
    found = sorted((region.box, region.area) for region in regions_of(mask, instances))
    assert found == [((0, 0, 10, 10), 100), ((10, 0, 25, 10), 150), ((50, 12, 10, 8), 80)]
    assert sorted(region.area for region in regions_of(mask)) == [50, 80, 200]
