"""A mask that is edited in a run becomes a correction."""

import io
import json
import shutil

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
    first_round = ["features", "prototypes", "instances", "seeds", "drafts", "decoder"]
    assert skipped(capsys) == [*first_round, "held_out_features"]
    assert read_mask(own_run / CORRECTION).tolist() == edited
    new, old = (weights(run, "segmenter") for run in (own_run, dino_run))
    assert not torch.equal(new["decode_head.classes.bias"], old["decode_head.classes.bias"])
    key = "decode_head.patches.weight"
    taught = weights(own_run, "lessons")[f"network.{key}"]
    assert not torch.equal(taught, weights(own_run, "decoder")[key])
    first = json.loads((own_run / "metrics.json").read_text())["correct_first"]
    assert len(first) > 1 and f"{NAME}.jpg" not in first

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
    marks = np.full_like(read_mask(dino_run / MASK), 255)
    marks[:3] = 2
    write_mask(own_run / CORRECTION, marks)
    assert run_dino(shapes, own_run, "--until", "masks") == 0
    mask = read_mask(own_run / MASK)
    assert (mask[:3] == 2).all() and not (mask == 255).any() and not (mask[3:] == 2).all()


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
    assert masks_of(own_run / "masks")[NAME] == edited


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


def test_a_correction_holds_for_the_pixels_that_it_was_drawn_for(own_run, data, capsys):
    edited, photo = paint(own_run / MASK, 3), data / f"JPEGImages/{NAME}.jpg"
    original, other = photo.read_bytes(), io.BytesIO()
    Image.open(photo).rotate(180).save(other, "JPEG")
    for content, holds in ((original, True), (other.getvalue(), False), (original + b"meta", True)):
        photo.write_bytes(content)
        assert run_dino(data, own_run, "--until", "masks") == 0
        assert (read_mask(own_run / MASK).tolist() == edited) == holds
        assert ("corrections are not used" in capsys.readouterr().err) != holds

    photo.write_bytes(other.getvalue())
    assert run_dino(data, own_run, "--until", "masks") == 0
    shutil.copy(own_run / CORRECTION, own_run / MASK)
    for _ in range(2):
        assert run_dino(data, own_run, "--until", "masks") == 0
        assert read_mask(own_run / MASK).tolist() == edited


def test_255_in_an_edited_mask_stays_and_predict_spares_a_copy_of_it(own_run, shapes, tmp_path):
    edited = paint(own_run / MASK, 255)
    assert run_dino(shapes, own_run) == 0
    assert read_mask(own_run / MASK).tolist() == edited
    copy = shutil.copytree(own_run / "corrections", tmp_path / "copy")
    assert main(["predict", str(own_run), str(shapes / "JPEGImages"), "--out", str(copy)]) == 2


def test_an_edit_without_an_image_is_named_and_stays(own_run, data, capsys):
    record = json.loads((own_run / "records/masks.json").read_text())  # as a kill leaves it
    (own_run / "records/masks.json").write_text(json.dumps(record | dict(digests={}, done=False)))
    edited = paint(own_run / MASK, 3)
    (data / "ImageSets/Segmentation/train.txt").write_text("shapes_0000\nshapes_0001\n")
    for options in ([], ["masks.model.unsure=0.3"]):
        assert run_dino(data, own_run, "--until", "masks", options=options) == 0
        assert f"Not used as corrections: {own_run / MASK}" in capsys.readouterr().err
    assert read_mask(own_run / MASK).tolist() == edited


@pytest.mark.parametrize("first_round", [["drafts", "decoder"], []])
def test_results_moved_back_from_replaced_are_no_edits(own_run, shapes, capsys, first_round):
    assert run_dino(shapes, own_run, options=["seeds.model.test_cfg.threshold=0.95"]) == 0
    for stage in ("seeds", *first_round, "masks", "segmenter", "validation"):
        shutil.rmtree(own_run / stage)
        shutil.move(own_run / "replaced" / stage, own_run)
    capsys.readouterr()
    assert run_dino(shapes, own_run) == 0
    assert "masks" in skipped(capsys) and not (own_run / "corrections").exists()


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
    assert masks_of(out / "masks")[NAME] == edits[0]
    assert run_dino(shapes, out, "--until", "masks") == 0
    assert masks_of(out / "masks")[NAME] == edits[0]
