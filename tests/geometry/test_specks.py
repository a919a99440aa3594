import numpy as np

from ipm_wsss.geometry.specks import without_specks


def blob():
    mask = np.zeros((400, 480), np.uint8)
    mask[50:200, 50:200] = 1
    return mask


def test_specks_and_pinholes_take_the_value_around_them():
    mask = blob()
    mask[300:304, 300:304] = mask[0, 0] = 1
    mask[100:103, 100:103] = 0
    before = mask.copy()
    assert (without_specks(mask) == blob()).all()
    assert (mask == before).all()


def test_a_class_keeps_its_only_region_and_a_field_of_small_objects_stays():
    mask = blob()
    mask[300:302, 20:22] = 2
    for left in range(220, 460, 20):
        mask[300:304, left : left + 4] = 3
    assert (without_specks(mask) == mask).all()


def test_a_thin_crack_stays_beside_a_large_region():
    mask = blob()
    mask[np.arange(300, 320), np.arange(300, 320)] = 1
    assert (without_specks(mask) == mask).all()


def test_255_neither_goes_nor_spreads():
    mask = blob()
    mask[100, 100] = mask[300:340, 300:340] = 255
    mask[320, 320] = 1
    expected = mask.copy()
    mask[340, 320] = 1
    assert (without_specks(mask) == expected).all()
    assert (without_specks(np.full((3, 3), 255, np.uint8)) == 255).all()


def test_a_mask_without_a_background_gets_none():
    mask = blob() + 1
    mask[300:303, 300:303] = 2
    assert (without_specks(mask) == blob() + 1).all()
