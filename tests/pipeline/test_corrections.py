"""A mask that is edited in a run becomes a correction."""

import numpy as np
import pytest
import torch
from PIL import Image

from ipm_wsss.cli.main import main
from ipm_wsss.engine.progress_hook import ProgressHook
from ipm_wsss.store.masks import read_mask, write_mask
from support import contents, masks_of, paint, run_dino, skipped, weights

NAME = "shapes_0002"
MASK, CORRECTION = f"masks/{NAME}.png", f"corrections/{NAME}.png"


def test_an_edit_is_kept_wins_and_retrains_the_segmenter(dino_run, own_run, data, capsys):
    edited = paint(own_run / MASK, 3, corner=40)
    (own_run / "masks/notes.txt").write_text("mine")
    assert run_dino(data, own_run) == 0
    assert skipped(capsys) == ["features", "prototypes", "seeds", "held_out_features"]
    assert read_mask(own_run / CORRECTION).tolist() == edited
    new, old = (weights(run, "segmenter") for run in (own_run, dino_run))
    assert not torch.equal(new["decode_head.layers.2.bias"], old["decode_head.layers.2.bias"])

    (data / f"Annotations/{NAME}.xml").write_text("<annotation/>")
    assert run_dino(data, own_run, "--until", "masks", "--refiners", "none") == 0
    assert read_mask(own_run / MASK).tolist() == edited
    assert (own_run / "masks/notes.txt").read_text() == "mine"


def test_a_second_edit_supersedes_the_first_and_deleting_it_undoes_both(dino_run, own_run, shapes):
    first = paint(own_run / MASK, 3)
    assert run_dino(shapes, own_run, "--until", "masks") == 0
    second = paint(own_run / MASK, 2)
    assert run_dino(shapes, own_run, "--until", "masks") == 0
    assert read_mask(own_run / MASK).tolist() == second
    assert read_mask(own_run / "set_aside" / CORRECTION).tolist() == first
    (own_run / CORRECTION).unlink()
    assert run_dino(shapes, own_run, "--until", "masks") == 0
    assert masks_of(own_run / "masks") == masks_of(dino_run / "masks")


def test_255_in_a_correction_leaves_the_pixel_to_the_run(dino_run, own_run, shapes):
    expected = read_mask(dino_run / MASK)
    marks = np.full_like(expected, 255)
    marks[:3] = expected[:3] = 2
    write_mask(own_run / CORRECTION, marks)
    assert run_dino(shapes, own_run, "--until", "masks") == 0
    assert (read_mask(own_run / MASK) == expected).all()


SAVERS = dict(
    colours=lambda image: image.convert("RGB"),
    layers=lambda image: image.convert("RGBA"),
    grey=lambda image: Image.fromarray(np.array(image)),
    other_palette=lambda image: image.remap_palette([3, 0, 2, 1]),
)


@pytest.mark.parametrize("saver", SAVERS)
def test_an_edit_means_the_same_however_it_is_saved(own_run, shapes, tmp_path, saver):
    edited = paint(own_run / MASK, 3)
    for path in (own_run / MASK, own_run / "masks/shapes_0003.png"):  # the second is only saved
        SAVERS[saver](Image.open(path)).save(path)
    assert main(["export", str(own_run), "--format", "mmseg", "--out", str(tmp_path / "out")]) == 0
    assert masks_of(tmp_path / "out/dataset/masks")[NAME] == edited
    assert run_dino(shapes, own_run, "--until", "masks") == 0
    assert masks_of(own_run / "corrections") == {NAME: edited}
    assert masks_of(own_run / "masks") == masks_of(tmp_path / "out/dataset/masks")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda path: paint(path, 9), "has the value 9"),
        (lambda path: Image.open(path).resize((5, 5)).save(path), "is 5x5"),
        (lambda path: Image.new("RGB", Image.open(path).size, "pink").save(path), "names no class"),
    ],
)
def test_an_edit_that_is_no_mask_is_named_and_left(own_run, shapes, capsys, mistake, message):
    mistake(own_run / MASK)
    before = contents(own_run)
    assert run_dino(shapes, own_run) == 2
    error = capsys.readouterr().err
    assert message in error and MASK in error
    assert contents(own_run) == before


def test_a_correction_of_a_photo_that_changed_is_set_aside(own_run, data, capsys):
    edited = paint(own_run / MASK, 3)
    assert run_dino(data, own_run, "--until", "masks") == 0
    Image.new("RGB", (30, 20)).save(data / f"JPEGImages/{NAME}.jpg")
    (data / f"SegmentationClass/{NAME}.png").unlink()
    assert run_dino(data, own_run, "--until", "masks") == 0
    assert "photos that changed" in capsys.readouterr().err
    assert read_mask(own_run / "set_aside" / CORRECTION).tolist() == edited
    assert read_mask(own_run / MASK).shape == (20, 30)


@pytest.mark.parametrize("first_run", [True, False])
def test_an_edit_made_while_the_run_works(own_run, shapes, tmp_path, monkeypatch, first_run):
    out, edits = tmp_path / "new" if first_run else own_run, []

    def edit(hook, runner, *_, **__):
        if hook.label.endswith("masks"):
            edits.append(paint(out / MASK, 3))

    with monkeypatch.context() as patch:
        patch.setattr(ProgressHook, "after_test", edit)
        assert run_dino(shapes, out, "--until", "masks", "--refiners", "none") == 0
    assert masks_of(out / "corrections") == {NAME: edits[0]}
    assert run_dino(shapes, out, "--until", "masks") == 0
    assert masks_of(out / "masks")[NAME] == edits[0]
