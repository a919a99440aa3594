import numpy as np
import pytest
from PIL import Image

from ipm_wsss.datasets.augmentation import RandomCanvasCrop, RandomLongSide
from ipm_wsss.datasets.loading import LoadPhoto, LoadPseudoMask
from ipm_wsss.errors import InputError
from ipm_wsss.store.masks import write_mask


def labelled(height, width):
    mask = np.random.randint(3, size=(height, width), dtype=np.uint8)
    image = np.repeat(mask[..., None], 3, axis=2)
    return dict(img=image, img_shape=mask.shape, gt_seg_map=mask, seg_fields=["gt_seg_map"])


@pytest.mark.parametrize("size", [(5, 7), (5, 40), (40, 40), (16, 16)])
def test_a_crop_keeps_image_and_mask_together_and_pads_with_255(size):
    np.random.seed(0)
    cropped = RandomCanvasCrop(16)(labelled(*size))
    kept = cropped["gt_seg_map"] != 255
    assert kept.sum() == min(size[0], 16) * min(size[1], 16)
    assert (cropped["img"][kept][:, 0] == cropped["gt_seg_map"][kept]).all()
    assert (cropped["img"][~kept] == (104, 116, 124)).all()


def test_long_sides_include_both_ends():
    np.random.seed(0)
    shapes = {RandomLongSide((20, 22))(labelled(1, 90))["gt_seg_map"].shape for _ in range(40)}
    assert shapes == {(1, 20), (1, 21), (1, 22)}


def test_a_large_turned_photo_is_shrunk_and_remembers_its_displayed_size(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (400, 200), (255, 0, 0)).save(tmp_path / "a.png", exif=exif)
    loaded = LoadPhoto(max_side=100)(dict(img_path=tmp_path / "a.png", image_id="a"))
    assert (loaded["ori_shape"], loaded["img"].shape) == ((400, 200), (100, 50, 3))
    assert loaded["img"][0, 0].tolist() == [0, 0, 255]

    with pytest.raises(InputError, match="Run the stage that writes it"):
        LoadPseudoMask(tmp_path / "masks")(loaded)
    write_mask(tmp_path / "masks/a.png", np.full((400, 200), 7, np.uint8))
    assert LoadPseudoMask(tmp_path / "masks")(loaded)["gt_seg_map"].tolist() == [[7] * 50] * 100


def test_a_remembered_photo_is_the_callers_own_and_follows_its_file(tmp_path):
    def load():
        return LoadPhoto(max_side=16)(dict(img_path=str(tmp_path / "a.png")))

    Image.new("RGB", (64, 32), "red").save(tmp_path / "a.png")
    load()["img"][:] = 7
    assert load()["img"].shape == (8, 16, 3) and (load()["img"] == (0, 0, 255)).all()
    Image.new("RGB", (32, 32), "blue").save(tmp_path / "a.png")
    assert load()["ori_shape"] == (32, 32) and (load()["img"] == (255, 0, 0)).all()
