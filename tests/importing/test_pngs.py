"""A folder of whole masks, scribbles or clicks."""

import shutil

import numpy as np
import pytest
from PIL import Image

from drawn import SIZE, corrections_in, write_run
from ipm_wsss import InputError
from ipm_wsss.store.masks import PALETTE
from support import paint

SCRIBBLE = np.full(SIZE, 255, np.uint8)
SCRIBBLE[5, 5:40], SCRIBBLE[50, 60] = 0, 2
_MARKED = SCRIBBLE[..., None] < 255
_COLOURS = np.array(PALETTE, np.uint8)[SCRIBBLE]
_ON_WHITE = Image.fromarray(np.where(_MARKED, _COLOURS, 255))
SAVED = dict(
    grey=Image.fromarray(SCRIBBLE),
    grey_as_rgb=Image.fromarray(SCRIBBLE).convert("RGB"),
    colours=Image.fromarray(_COLOURS),
    on_white=_ON_WHITE,
    on_white_with_a_palette=_ON_WHITE.quantize(3),
    transparent=Image.fromarray((np.dstack([_COLOURS, 255 * _MARKED]) * _MARKED).astype(np.uint8)),
)


@pytest.fixture
def run(tmp_path):
    (tmp_path / "fixes").mkdir()
    return write_run(tmp_path)


@pytest.mark.parametrize("saved", SAVED)
def test_marks_mean_the_same_however_they_are_saved(run, tmp_path, saved):
    SAVED[saved].save(tmp_path / "fixes/test 2.png")
    assert (corrections_in(tmp_path / "fixes", run)[0]["test 2"] == SCRIBBLE).all()


def test_names_may_lack_their_folder_and_other_files_are_named(run, tmp_path):
    for name in ("0.png", "more/4.jpg.PNG", "stranger.png", "more/5.jpg"):
        (tmp_path / "fixes" / name).parent.mkdir(exist_ok=True)
        SAVED["grey"].save(tmp_path / "fixes" / name)
    marks, notes = corrections_in(tmp_path / "fixes", run)
    assert [*marks] == ["a/0", "more/4"]
    assert "not used: stranger.png" in notes and "not used: more/5.jpg" in notes


def test_of_a_copy_of_all_masks_only_the_edited_ones_count(run, tmp_path):
    copy = shutil.copytree(run / "masks", tmp_path / "copy")
    assert len(corrections_in(copy, run)[0]) == 10
    edited = paint(copy / "a/0.png", 2)
    marks, notes = corrections_in(copy, run)
    assert {name: values.tolist() for name, values in marks.items()} == {"a/0": edited}
    assert "Nobody edited these" in notes


def test_a_black_and_white_mask_gets_a_warning(run, tmp_path):
    Image.fromarray(np.where(SCRIBBLE, 0, 255).astype(np.uint8)).save(tmp_path / "fixes/0.png")
    assert "white means unmarked" in corrections_in(tmp_path / "fixes", run)[1]


def test_all_faults_are_named_at_once(run, tmp_path):
    Image.new("L", (5, 5)).save(tmp_path / "fixes/4.png")
    Image.new("L", SIZE[::-1], 9).save(tmp_path / "fixes/5.png")
    (tmp_path / "fixes/6.png").write_text("no picture")
    with pytest.raises(InputError, match=r"(?s)3 problems.*is 5x5.*the value 9.*6\.png"):
        corrections_in(tmp_path / "fixes", run)


def test_without_a_background_0_is_no_mark(tmp_path):
    run = write_run(tmp_path, has_background=False)
    (tmp_path / "fixes").mkdir()
    SAVED["grey"].save(tmp_path / "fixes/0.png")
    with pytest.raises(InputError, match="has the value 0, but the classes are 1 to 3"):
        corrections_in(tmp_path / "fixes", run)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("nowhere", "does not exist"),
        ("fixes", "holds no PNG"),
        ("run", "is a run"),
        ("run/masks", "Leave out --corrections"),
        ("photos/a/0.jpg", "is neither"),
    ],
)
def test_a_wrong_path(run, tmp_path, path, message):
    with pytest.raises(InputError, match=message):
        corrections_in(tmp_path / path, run)
