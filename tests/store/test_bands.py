"""Images with more than 8 bits, or with more than a photo's bands."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from ipm_wsss.errors import InputError
from ipm_wsss.store.images import inspect_photo, opened, partly_read, read_photo

PHOTO = np.random.default_rng(0).integers(256, size=(24, 32, 3), dtype=np.uint8)
GREY = PHOTO[..., 0]
COPIES = dict(
    eight_in_sixteen=lambda levels: levels.astype(np.uint16),
    ten=lambda levels: levels.astype(np.uint16) * 4,
    twelve=lambda levels: levels.astype(np.uint16) * 16,
    sixteen=lambda levels: levels.astype(np.uint16) * 257,
    signed=lambda levels: levels.astype(np.int16) * 16 - 1024,
    signed_bytes=lambda levels: (levels.astype(int) - 128).astype(np.int8),
    thirty_two=lambda levels: levels.astype(np.uint32) << 24,
    narrow=lambda levels: levels.astype(np.uint16) + 30000,
    unit=lambda levels: levels / np.float32(255),
    overshot=lambda levels: levels / 250,
    half=lambda levels: levels.astype(np.float16),
)


def assert_shows(path, expected):
    pixels, size = read_photo(path)
    assert size == inspect_photo(path) == expected.shape[:2]
    assert np.abs(pixels.astype(int) - expected.reshape(*size, -1)).max() <= 1


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("photo", [PHOTO, GREY], ids=["colour", "grey"])
def test_a_deep_copy_shows_the_photo(tmp_path, copy, photo):
    kind = "rgb" if photo is PHOTO else "minisblack"
    tifffile.imwrite(tmp_path / "a.tif", COPIES[copy](photo), photometric=kind)
    assert_shows(tmp_path / "a.tif", photo)


@pytest.mark.parametrize("photo", [PHOTO, GREY], ids=["colour", "grey"])
def test_a_ten_bit_png_shows_the_photo(tmp_path, photo):
    codecs = pytest.importorskip("imagecodecs")
    (tmp_path / "a.png").write_bytes(codecs.png_encode(COPIES["ten"](photo)))
    assert_shows(tmp_path / "a.png", photo)


@pytest.mark.parametrize("copy", ["ten", "twelve", "sixteen", "unit"])
@pytest.mark.parametrize("photo", [PHOTO // 3, PHOTO // 8, PHOTO // 10 + 120])
def test_a_copy_of_a_dark_or_flat_photo_shows_the_photo(tmp_path, copy, photo):
    tifffile.imwrite(tmp_path / "a.tif", COPIES[copy](photo), photometric="rgb")
    assert_shows(tmp_path / "a.tif", photo)


def test_fractions_on_the_scale_of_eight_bits_are_not_stretched(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", GREY / 2.1 + 100)
    assert_shows(tmp_path / "a.tif", GREY / 2.1 + 100)


@pytest.mark.parametrize("depth", [np.asarray, COPIES["twelve"]])
@pytest.mark.parametrize(("name", "encode"), [("a.png", "png_encode"), ("a.jp2", "jpeg2k_encode")])
def test_near_infrared_is_not_transparency_in_other_formats(tmp_path, name, encode, depth):
    bands = depth(np.dstack([PHOTO, GREY[::-1]]))
    (tmp_path / name).write_bytes(getattr(pytest.importorskip("imagecodecs"), encode)(bands))
    assert_shows(tmp_path / name, PHOTO)


def test_a_tiffs_empty_fourth_band_does_not_hide_the_photo(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.dstack([PHOTO, 0 * GREY]), photometric="rgb")
    assert_shows(tmp_path / "a.tif", PHOTO)


def test_a_dull_copy_is_not_stretched(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", COPIES["ten"](GREY // 4 + 90))
    assert_shows(tmp_path / "a.tif", GREY // 4 + 90)


@pytest.mark.parametrize(
    ("copy", "stray", "shown"),
    [("twelve", 65535, 255), ("unit", -9999, 0), ("unit", np.nan, 0), ("unit", 3e38, 255)],
)
def test_hot_pixels_and_marks_of_no_data_do_not_set_the_range(tmp_path, copy, stray, shown):
    levels, expected = COPIES[copy](GREY), GREY.copy()
    levels[:4], expected[:4] = stray, shown
    tifffile.imwrite(tmp_path / "a.tif", levels)
    assert_shows(tmp_path / "a.tif", expected)


@pytest.mark.parametrize("extra", ["unspecified", "unassalpha", "assocalpha"])
@pytest.mark.parametrize("depth", [np.asarray, COPIES["twelve"]])
def test_near_infrared_is_not_transparency(tmp_path, extra, depth):
    bands = depth(np.dstack([PHOTO, GREY[::-1]]))
    tifffile.imwrite(tmp_path / "a.tif", bands, photometric="rgb", extrasamples=[extra])
    assert_shows(tmp_path / "a.tif", PHOTO)
    assert "a.tif" in partly_read([tmp_path / "a.tif"])[0]


def test_a_tiffs_true_transparency_lies_over_white(tmp_path):
    opaque = GREY > 100
    Image.fromarray(np.dstack([PHOTO, opaque * np.uint8(255)])).save(tmp_path / "a.tif")
    assert_shows(tmp_path / "a.tif", np.where(opaque[..., None], PHOTO, 255))


@pytest.mark.parametrize("layout", ["contig", "separate", None])
def test_the_first_three_of_many_bands_are_read(tmp_path, layout):
    bands = COPIES["twelve"](np.dstack([PHOTO, PHOTO[::-1]]))
    bands = bands.transpose(2, 0, 1) if layout == "separate" else bands
    tifffile.imwrite(tmp_path / "a.tif", bands, photometric="minisblack", planarconfig=layout)
    assert_shows(tmp_path / "a.tif", PHOTO)
    with opened(tmp_path / "a.tif") as image:
        assert image.size == (32, 24)


@pytest.mark.parametrize("name", ["a.tif", "a.gif"])
def test_the_first_page_is_read_and_the_rest_is_named(tmp_path, name):
    Image.fromarray(GREY).save(tmp_path / name)
    assert not partly_read([tmp_path / name])
    more = [Image.fromarray(~GREY)]
    Image.fromarray(GREY).save(tmp_path / name, save_all=True, append_images=more)
    assert_shows(tmp_path / name, GREY)
    assert name in partly_read([tmp_path / name])[0]


@pytest.mark.parametrize("photo", [PHOTO, GREY], ids=["colour", "grey"])
def test_a_deep_tiff_is_turned(tmp_path, photo):
    tifffile.imwrite(tmp_path / "a.tif", COPIES["ten"](photo), extratags=[(274, "H", 1, 6)])
    assert_shows(tmp_path / "a.tif", np.rot90(photo, -1))


@pytest.mark.parametrize("kept", [6, 100, 2000])
def test_a_cut_deep_tiff_is_an_input_error(tmp_path, kept):
    tifffile.imwrite(tmp_path / "a.tif", COPIES["ten"](PHOTO), compression="zlib")
    (tmp_path / "a.tif").write_bytes((tmp_path / "a.tif").read_bytes()[:kept])
    with pytest.raises(InputError, match="Cannot read the image"):
        inspect_photo(tmp_path / "a.tif")


def test_bands_over_the_limit_are_refused_unread(tmp_path):
    shape = dict(shape=(10000, 10000, 6), dtype=np.float32, planarconfig="contig")
    tifffile.imwrite(tmp_path / "a.tif", **shape, photometric="minisblack")
    with pytest.raises(InputError, match="limit of 2 GB"):
        inspect_photo(tmp_path / "a.tif")
