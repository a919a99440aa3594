"""The formats that hold masks, and the options that choose among the images."""

import json

import cv2
import numpy as np
import pytest
import yaml
from mmengine.config import Config
from mmseg.registry import DATASETS

from drawn import CLASSES, NAMES, SIZE, export, exported_coco, iou, scene, write_run
from ipm_wsss.store.masks import read_mask, write_mask
from ipm_wsss.store.tables import csv_text
from support import contents


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path)


def names_in(folder):
    return sorted(name[:-4] for name in contents(folder))


def write_suspects(run):
    rows = [("=3.jpg", "no", 0.2, "fills the frame"), ("a/0.jpg", "no", 0.5, "")]
    rows.append(("mistyped.jpg", "no", 0.1, "low confidence"))
    rows += [(f"{name}.jpg", "no", 0.9, "") for name in NAMES[4:]]
    text = csv_text([("image", "tags", "confidence", "reasons"), *rows])
    (run / "suspects.csv").write_text(text, encoding="utf-8")
    return text


def test_yolo_labels_redraw_the_masks_and_class_names_stay_text(run, tmp_path):
    out = tmp_path / "out"
    assert export(run, "yolo", out, "--val", "0.2") == 0
    text = (out / "data.yaml").read_text(encoding="utf-8")
    assert '"1e3"' in text
    assert yaml.safe_load(text) == dict(
        train="images/train", val="images/val", names=[*CLASSES[1:]]
    )
    assert names_in(out / "images") == names_in(out / "labels")
    assert (len(names_in(out / "images/train")), len(names_in(out / "images/val"))) == (8, 2)
    lines = [line.split() for line in (out / "labels/train/a/0.txt").read_text().splitlines()]
    assert [line[0] for line in lines] == ["0", "1", "2"]
    for value, (_, *shares) in enumerate(lines[:2], 1):
        corners = np.array(shares, float).reshape(-1, 2) * SIZE[::-1] * 8
        fine = cv2.fillPoly(np.zeros(np.multiply(SIZE, 8), np.uint8), [corners.astype(np.int32)], 1)
        assert iou(fine[4::8, 4::8] > 0, scene(0) == value) > 0.95


@pytest.mark.parametrize("has_background", [True, False])
def test_mmsegmentation_loads_both_splits(tmp_path, has_background):
    run = write_run(tmp_path, has_background)
    assert export(run, "mmseg", tmp_path / "out") == 0
    config = Config.fromfile(tmp_path / "out/dataset.py")
    train, val = (DATASETS.build(config[f"{part}_dataloader"].dataset) for part in ("train", "val"))
    assert (len(train), len(val)) == (9, 1)
    assert tuple(val.metainfo["classes"]) == CLASSES[not has_background :]
    assert config.num_classes == 3 + has_background
    labels = val[0]["data_samples"].gt_sem_seg.data[0].numpy()
    assert (labels == read_mask(run / "masks/more/9.png") - (not has_background)).all()


def test_the_split_is_the_runs_own_unless_another_is_given(run, tmp_path):
    (run / "run.json").write_text(json.dumps(dict(ipm_wsss_run_format=2, options=dict(val=0.3))))
    assert export(run, "mmseg", tmp_path / "own") == 0
    assert (tmp_path / "own/val.txt").read_text().split() == ["more/7", "more/8", "more/9"]
    assert export(run, "mmseg", tmp_path / "none", "--val", "0") == 0
    assert Config.fromfile(tmp_path / "none/dataset.py").val_dataloader is None


def test_an_instance_is_one_annotation_and_one_yolo_line(run, tmp_path):
    mask, instances = np.zeros(SIZE, np.uint8), np.zeros(SIZE, np.uint16)
    mask[:20, :40] = mask[:20, 50:60] = 1
    instances[:20, :20], instances[:20, 20:60] = 1, 2
    write_mask(run / "masks/a/0.png", mask, instances[::2, ::2])
    annotations = exported_coco(run, tmp_path / "out.json")["annotations"]
    found = [(a["bbox"], len(a["segmentation"])) for a in annotations if a["image_id"] == 1]
    assert found == [([0, 0, 20, 20], 1), ([20, 0, 40, 20], 2)]
    assert export(run, "yolo", tmp_path / "yolo") == 0
    assert len((tmp_path / "yolo/labels/train/a/0.txt").read_text().splitlines()) == 2


@pytest.mark.parametrize(
    ("options", "left_out"),
    [(["--skip-suspects"], {"=3"}), (["--min-confidence", "0.6"], {"=3", "a/0"})],
)
@pytest.mark.parametrize("in_a_spreadsheet", [False, True])
def test_suspects_are_left_out(run, tmp_path, capsys, options, left_out, in_a_spreadsheet):
    text = write_suspects(run)
    if in_a_spreadsheet:
        resaved = "To check\n" + text[1:].replace(",", ";").replace(";0.", ";0,")
        (run / "suspects.csv").write_text(resaved)
    images = exported_coco(run, tmp_path / "out.json", *options)["images"]
    assert {image["file_name"][:-4] for image in images} == {*NAMES} - left_out
    notes = capsys.readouterr().err
    assert f"{len(left_out)} of 10 masks are left out" in notes and "'mistyped.jpg'" in notes


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("yolo", ["--val", "1"], "--val is a share"),
        ("yolo", ["--val", "0.01"], "would hold out no image"),
        ("coco", ["--val", "0.2"], "has no --val"),
        ("onnx", ["--skip-suspects"], "none of the run's masks"),
        ("coco", ["--min-confidence", "80"], "from 0 to 1"),
    ],
)
def test_options_that_cannot_hold(run, tmp_path, capsys, kind, options, message):
    assert export(run, kind, tmp_path / "out", *options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_export_without_training_images_is_refused(run, tmp_path, capsys):
    rows = [("image", "confidence", "reasons"), *((f"{name}.jpg", 0.1) for name in NAMES[:-1])]
    (run / "suspects.csv").write_text(csv_text(rows), encoding="utf-8")
    assert export(run, "yolo", tmp_path / "out", "--min-confidence", "0.5") == 2
    assert "no mask would be left to train on" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["yolo", "huggingface"])
def test_a_missing_photo_is_named_and_nothing_is_left(run, tmp_path, capsys, kind):
    (tmp_path / "photos/more/8.jpg").unlink()
    assert export(run, kind, tmp_path / "out") == 2
    assert "8.jpg is gone" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["photos", "run"]


def test_huggingface_rows_name_an_image_and_its_mask(run, tmp_path):
    out = tmp_path / "out"
    assert export(run, "huggingface", out) == 0
    row = json.loads((out / "validation/metadata.jsonl").read_text())
    photo = (tmp_path / "photos" / row["name"]).read_bytes()
    assert (out / "validation" / row["file_name"]).read_bytes() == photo
    assert (read_mask(out / "validation" / row["mask_file_name"]) == scene(9)).all()
