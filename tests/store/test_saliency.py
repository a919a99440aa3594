import numpy as np
import pytest
from PIL import Image

from ipm_wsss.store.masks import write_mask
from ipm_wsss.store.saliency import SaliencyFolder, read_saliency

BINARY = np.array([[0, 1], [1, 0]], np.uint8).repeat(8, 0).repeat(8, 1)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("a.png", Image.fromarray(BINARY * 255)),
        ("a.png", Image.fromarray(BINARY)),
        ("a.png", Image.fromarray(BINARY > 0)),
        ("a.png", Image.fromarray(BINARY.astype(np.uint16) * 65535)),
        ("a.png", Image.fromarray(BINARY * 255).convert("RGB")),
        ("a.png", Image.fromarray(BINARY * 255).convert("P")),
        ("a.tif", Image.fromarray(BINARY.astype(np.float32))),
        ("a.JPG", Image.fromarray(BINARY * 255).convert("RGB")),
    ],
)
def test_a_map_reads_the_same_however_it_was_saved(tmp_path, name, image):
    image.save(tmp_path / name)
    np.testing.assert_allclose(
        read_saliency(SaliencyFolder(tmp_path).path("a")) / 254, BINARY, atol=0.01
    )


def test_grey_levels_stay_soft(tmp_path):
    Image.fromarray(BINARY * 128).save(tmp_path / "a.png")
    assert read_saliency(tmp_path / "a.png").max() == 127


@pytest.mark.parametrize("value", [1, 7, 20])  # 7 is drawn in grey
def test_every_class_of_a_mask_is_salient(tmp_path, value):
    write_mask(tmp_path / "a.png", BINARY * value)
    assert read_saliency(tmp_path / "a.png").tolist() == (BINARY * 254).tolist()


def test_a_png_wins_over_the_photo_beside_it(tmp_path):
    for name in ("a.jpg", "a.png", "a.webp"):
        Image.new("L", (4, 4)).save(tmp_path / name)
    assert SaliencyFolder(tmp_path).path("a").name == "a.png"


def test_a_faint_deep_map_stays_faint(tmp_path):
    Image.fromarray(BINARY * np.float32(0.05)).save(tmp_path / "a.tif")
    assert read_saliency(tmp_path / "a.tif").max() == 13
