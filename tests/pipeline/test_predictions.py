"""`predictions.csv`, going on after an interruption, and exporting what was predicted."""

import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

import ipm_wsss
from drawn import export, exported_coco
from ipm_wsss.cli.main import main
from ipm_wsss.export.selection import Selection
from ipm_wsss.export.suspects import unsure_among
from ipm_wsss.pipeline.findings import FindingsHook, findings_in
from ipm_wsss.store.masks import read_mask
from ipm_wsss.store.predictions import Finding, Prediction, PredictionLog
from support import contents, masks_of, run_dino

NAMES = ("=1", "b", "sub/c")


def findings(folder):
    return [each.findings for each in PredictionLog(folder).predictions]


@pytest.fixture
def own_run(run_without_background, tmp_path):
    return shutil.copytree(run_without_background, tmp_path / "run")


@pytest.fixture
def predict(own_run, shapes, tmp_path):
    for number, name in enumerate(NAMES, 7):
        (photo := tmp_path / f"new/{name}.jpg").parent.mkdir(exist_ok=True)
        shutil.copy(shapes / f"JPEGImages/shapes_000{number}.jpg", photo)
    words = ["predict", str(own_run), str(tmp_path / "new"), "--out"]
    return lambda out, *options: main([*words, str(out), *options])


def test_findings_are_counted_by_class():
    mask, left = np.zeros((10, 20), np.uint8), np.array([[0.9, 0.9, 0.5, 0.5]])
    assert findings_in(mask, {0: left}) == [(0, 200, 1, 1, pytest.approx(0.7))]
    mask[:3, :2] = mask[:1, 18:] = 2
    assert findings_in(mask, {2: left}) == [(2, 8, 0.04, 2, pytest.approx(0.8))]


def test_stray_pixels_make_no_prediction_a_suspect():
    sure, unsure = Finding(1, 990, 0.5, 1, 0.95), Finding(2, 10, 0.005, 1, 0.3)
    made = [Prediction(n, "", "", "", "", f) for n, f in dict(a=[sure, unsure], b=[unsure]).items()]
    assert unsure_among(made, Selection(skip_suspects=True)) == {"b"}
    assert unsure_among(made, Selection(min_confidence=0.95)) == {"a", "b"}
    assert not unsure_among(made, Selection(min_confidence=0.2))


def test_the_table_describes_the_masks_and_an_edited_one_stays(predict, own_run, tmp_path, capsys):
    out = tmp_path / "out"
    assert predict(out) == 0
    with (out / "predictions.csv").open(encoding="utf-8-sig") as file:
        rows = [*csv.DictReader(file)]
    assert {row["image"] for row in rows} == {"'=1.jpg", "b.jpg", "sub/c.jpg"}
    classes = (own_run / "classes.txt").read_text().split()
    for row in rows:
        mask = read_mask(out / row["image"].lstrip("'").replace(".jpg", ".png"))
        assert int(row["area"]) == (mask == classes.index(row["class"])).sum() > 0
        assert 0.25 < float(row["confidence"]) <= 1 <= int(row["regions"])

    (out / "predictions.csv").write_text("my notes")
    before = contents(out)
    assert predict(out) == 2
    assert "predictions.csv was edited" in capsys.readouterr().err and contents(out) == before


def test_it_goes_on_after_an_interruption(predict, tmp_path, capsys, monkeypatch):
    def interrupted(hook, runner, batch_idx, **arguments):
        if batch_idx == 2:
            raise KeyboardInterrupt
        real(hook, runner, batch_idx, **arguments)

    real, out = FindingsHook.after_test_iter, tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr(FindingsHook, "after_test_iter", interrupted)
        assert predict(out) == 1
    with (out / ".predictions.jsonl").open("a") as log:
        log.write('{"id": "cut sh')
    assert export(out, "coco", tmp_path / "out.json") == 2
    assert predict(out) == 0
    assert "2 of 3 masks are there already" in capsys.readouterr().err
    assert predict(tmp_path / "whole") == 0
    assert (out / "predictions.csv").read_bytes() == contents(tmp_path / "whole")["predictions.csv"]


def test_another_photo_or_setting_is_predicted_again(predict, tmp_path, capsys):
    out = tmp_path / "out"
    assert predict(out) == 0
    shutil.copy(tmp_path / "new/b.jpg", tmp_path / "new/=1.jpg")
    assert predict(out) == 0
    assert "2 of 3 masks are there already" in capsys.readouterr().err
    assert (read_mask(out / "=1.png") == read_mask(out / "b.png")).all()
    before = findings(out)
    assert predict(out, "--cfg-options", "test_pipeline.0.max_side=16") == 0
    assert "there already" not in capsys.readouterr().err
    assert findings(out) != before


@pytest.mark.parametrize(
    "option", ["model.test_cfg.mirrorr=1", "model.test_cfg.mirror=-1", "train_cfg.epochs=2"]
)
def test_a_wrong_setting_is_named_and_nothing_is_written(predict, tmp_path, capsys, option):
    assert predict(tmp_path / "out", "--cfg-options", option) == 2
    assert option.partition(".")[0] in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_predictions_pre_label_new_photos(predict, own_run, tmp_path, capsys):
    out = tmp_path / "out"
    assert predict(out) == 0
    assert export(out, "mmseg", tmp_path / "set") == 0
    assert masks_of(tmp_path / "set/dataset/masks") == {
        name: read_mask(out / f"{name}.png").tolist() for name in NAMES
    }
    assert export(out, "onnx", tmp_path / "model.onnx") == 2
    assert "holds predictions" in capsys.readouterr().err

    coco = exported_coco(out, tmp_path / "out.json")
    square = dict(image_id=2, category_id=3, segmentation=[[0, 0, 9, 0, 9, 9, 0, 9]])
    coco["annotations"].append(square)
    (tmp_path / "back.json").write_text(json.dumps(coco))
    (tmp_path / "tags.csv").write_text("image,tags\n=1,disc\nb,triangle\nsub/c,square\n")
    given = ["--tags", tmp_path / "tags.csv", "--corrections", tmp_path / "back.json"]
    assert run_dino(tmp_path / "new", own_run, *given, "--until", "masks") == 0
    assert [*masks_of(own_run / "corrections")] == ["b"]


def test_tiles_reach_the_command_and_the_python_interface(predict, own_run, tmp_path):
    assert predict(tmp_path / "out", "--tile", "32") == 0
    photo, tiled = tmp_path / "new/b.jpg", read_mask(tmp_path / "out/b.png")
    segmenter = ipm_wsss.Segmenter(own_run, tile=32)
    assert (segmenter.predict(np.array(Image.open(photo))) == tiled).all()
    whole = ipm_wsss.Segmenter(own_run).probabilities(photo)
    assert not np.allclose(segmenter.probabilities(photo), whole)


def test_without_a_background_no_0_is_predicted_or_exported(predict, tmp_path):
    assert predict(tmp_path / "out") == 0
    assert all(read_mask(tmp_path / f"out/{name}.png").all() for name in NAMES)
    assert "background" not in (tmp_path / "out/predictions.csv").read_text(encoding="utf-8")
    assert export(tmp_path / "out", "mmseg", tmp_path / "set") == 0
    assert "reduce_zero_label=True" in (tmp_path / "set/dataset.py").read_text()
