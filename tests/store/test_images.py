import numpy as np
import pytest
from PIL import Image

from ipm_wsss.errors import InputError
from ipm_wsss.store.images import inspect_photo, list_images, read_photo


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        *(("a.png", mode) for mode in ("L", "LA", "P", "RGBA")),
        *(("a.jpg", mode) for mode in ("L", "CMYK")),
        *((name, "RGB") for name in ("a.webp", "a.bmp", "a.tif", "a.gif", "a.ppm", "a.jfif")),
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


def test_heic_is_read_through_its_plugin(tmp_path):
    heif = pytest.importorskip("pillow_heif")
    heif.from_pillow(Image.new("RGB", (64, 32), (200, 40, 40))).save(tmp_path / "a.HEIC")
    assert list_images(tmp_path) == (["a.HEIC"], [])
    pixels, size = read_photo(tmp_path / "a.HEIC")
    assert size == (32, 64) and np.abs(pixels.astype(int) - (200, 40, 40)).max() <= 4


def test_heic_without_its_plugin_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr("ipm_wsss.store.images._formats", lambda: ["JPEG"])
    (tmp_path / "a.heic").write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(InputError, match=r"ipm-wsss\[heic\]"):
        inspect_photo(tmp_path / "a.heic")
