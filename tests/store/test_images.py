import numpy as np
import pytest
from PIL import Image

from ipm_wsss.errors import InputError
from ipm_wsss.store.images import inspect_photo, read_photo


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        *(("a.png", mode) for mode in ("L", "LA", "P", "RGBA")),
        *(("a.jpg", mode) for mode in ("L", "CMYK")),
        *((name, "RGB") for name in ("a.webp", "a.bmp", "a.tif")),
        *(("a.tif", mode) for mode in ("CMYK", "I", "F")),
    ],
)
def test_every_mode_gives_the_displayed_colour(tmp_path, name, mode):
    Image.new("RGB", (8, 6), (102, 102, 102)).convert(mode).save(tmp_path / name)
    pixels, size = read_photo(tmp_path / name)
    assert pixels.shape == (6, 8, 3) and size == (6, 8)
    assert np.abs(pixels.astype(int) - 102).max() <= 2


def test_what_lies_under_transparency_is_not_seen(tmp_path):
    Image.new("RGBA", (1, 1), (200, 0, 0, 0)).save(tmp_path / "a.png")
    assert read_photo(tmp_path / "a.png")[0].tolist() == [[[255, 255, 255]]]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_exif_turns_every_format_alike(tmp_path, name, orientation, turns):
    stored, exif = np.zeros((32, 64, 3), np.uint8), Image.Exif()
    stored[:16, :16], exif[0x0112] = 255, orientation
    Image.fromarray(stored).save(tmp_path / name, exif=exif)
    pixels, size = read_photo(tmp_path / name)
    displayed = np.rot90(stored, turns)
    assert size == inspect_photo(tmp_path / name) == displayed.shape[:2]
    assert ((pixels > 127) == (displayed > 127)).all()


def test_a_large_jpeg_is_decoded_small_but_keeps_its_size(tmp_path):
    Image.new("RGB", (4000, 3000)).save(tmp_path / "a.jpg")
    pixels, size = read_photo(tmp_path / "a.jpg", 512)
    assert (pixels.shape, size) == ((750, 1000, 3), (3000, 4000))


@pytest.mark.parametrize("side", [12500, 20000])
def test_too_many_pixels_are_refused(tmp_path, side):
    Image.new("1", (side, side)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="limit of 150 million"):
        inspect_photo(tmp_path / "a.png")
