"""The default recipe on a user's own folder, with a tiny random backbone."""

import logging
import shutil
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from mmseg.apis import inference_model, init_model
from PIL import Image

from ipm_wsss.cli.main import main
from ipm_wsss.engine.progress_hook import ProgressHook
from ipm_wsss.store.masks import read_mask
from support import masks_of, paint, photos, run_dino, skipped, stages, two_ranks, weights

STAGES = [
    "features",
    "prototypes",
    "instances",
    "seeds",
    "drafts",
    "decoder",
    "masks",
    "segmenter",
    "held_out_features",
    "validation",
]


def test_features_stay_while_the_disk_has_room_and_a_finished_run_needs_none(
    own_run, data, capsys, monkeypatch
):
    assert list(stages(own_run)) == STAGES and len(list(own_run.glob("features/*"))) == 7
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**5))
    (own_run / "features/mine.txt").write_text("mine")
    for arguments, files in ((["--keep-cache"], 8), ([], 1), ([], 1)):
        assert run_dino(data, own_run, *arguments) == 0
        assert skipped(capsys) == STAGES
        assert len(list(own_run.glob("features/*"))) == files


def test_true_masks_change_nothing_and_one_seed_gives_one_result(dino_run, data, tmp_path):
    shutil.rmtree(data / "SegmentationClass")
    assert run_dino(data, tmp_path / "blind") == 0
    assert masks_of(tmp_path / "blind/masks") == masks_of(dino_run / "masks")
    ours, theirs = (weights(run, "segmenter") for run in (tmp_path / "blind", dino_run))
    torch.testing.assert_close(ours, theirs, atol=0, rtol=0)


def test_a_changed_tag_keeps_the_features(data, tmp_path, capsys):
    arguments = (data, tmp_path / "run", "--until", "masks")
    assert run_dino(*arguments) == 0
    tagged = next(name for name, mask in masks_of(tmp_path / "run/masks").items() if np.any(mask))
    (data / f"Annotations/{tagged}.xml").write_text("<annotation/>")
    assert run_dino(*arguments) == 0
    assert skipped(capsys) == ["features"]
    assert not np.any(masks_of(tmp_path / "run/masks")[tagged])


def test_a_new_test_setting_reaches_predict_without_training_again(own_run, data, capsys):
    assert run_dino(data, own_run, options=["segmenter.model.test_cfg.crf=None"]) == 0
    assert skipped(capsys) == STAGES[:-1]
    assert "crf=None" in (own_run / "segmenter/config.py").read_text()


def test_a_lost_mask_is_made_again(dino_run, own_run, data):
    (own_run / "masks/shapes_0003.png").unlink()
    assert run_dino(data, own_run) == 0
    assert masks_of(own_run / "masks") == masks_of(dino_run / "masks")


def test_photos_of_any_name_shape_and_mode(tmp_path):
    folder = photos(tmp_path / "photos", "a/1.jpg", "b/1.jpg", "IMG 01.v2.PNG", "é.webp")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("CMYK", (4000, 3000), "red").save(folder / "large.jpg", exif=exif)
    Image.new("L", (9, 300)).save(folder / "flat.tif")
    Image.new("RGB", (20000, 50), "blue").save(folder / "strip.jpg")
    Image.new("RGBA", (1, 1)).save(folder / "dot.png")
    rows = "a/1,dog\nb/1,\nIMG 01.v2,dog;cat\né,cat\nlarge,dog\nflat,cat\ndot,dog\nstrip,cat\n"
    (folder / "tags.csv").write_text(f"image,tags\n{rows}", encoding="utf-8")
    for _ in range(2):  # the second time, the run's own masks lie among the photos
        assert run_dino(folder, folder / "run", "--tags", folder / "tags.csv") == 0
    masks = folder / "run/masks"
    sizes = {p.relative_to(masks).as_posix(): Image.open(p).size for p in masks.rglob("*.*")}
    assert sizes == {
        **dict.fromkeys(["a/1.png", "b/1.png", "IMG 01.v2.png", "é.png"], (16, 12)),
        **{"large.png": (3000, 4000), "flat.png": (9, 300), "dot.png": (1, 1)},
        "strip.png": (20000, 50),
    }
    assert not read_mask(masks / "b/1.png").any()
    assert set(np.unique(read_mask(masks / "é.png"))) <= {0, 1}


@pytest.mark.parametrize("classes", [1, 80])
def test_one_class_on_every_image_and_many_rare_ones(tmp_path, capsys, classes):
    photos(tmp_path / "data", *(f"defect_{number}/a.png" for number in range(classes)))
    assert run_dino(tmp_path / "data", tmp_path / "run") == 0
    assert ("Every image has the tag" in capsys.readouterr().err) == (classes == 1)
    assert len(masks_of(tmp_path / "run/masks")) == classes


def test_ipm_on_top_and_deeplab_as_the_segmenter(data, tmp_path):
    narrow = ["backbone.depth=18", "backbone.width=8", "decode_head.in_channels=64"]
    arguments = ["--recipe", "dino-ipm", "--segmenter", "deeplabv2-r50", "--refiners", "crf"]
    options = [f"segmenter.model.{setting}" for setting in narrow]
    assert run_dino(data, tmp_path / "run", *arguments, options=options) == 0
    assert list(stages(tmp_path / "run"))[1:5] == ["prototypes", "ipm", "seeds", "masks"]
    assert "decode_head.branches.0.weight" in weights(tmp_path / "run", "segmenter")
    assert "IPM's difference" in (tmp_path / "run/report.html").read_text(encoding="utf-8")


@two_ranks
def test_two_processes_make_what_one_does(own_run, shapes, tmp_path):
    paint(own_run / "masks/shapes_0002.png", 3, corner=40)
    assert run_dino(shapes, own_run, "--until", "masks") == 0
    two, trained = (
        shutil.copytree(own_run, tmp_path / "two"),
        ("prototypes", "instances", "lessons"),
    )
    for stage in trained:
        shutil.rmtree(two / stage)
    assert run_dino(shapes, two, "--nproc", 2, "--until", "masks") == 0
    for stage in ("prototypes", "lessons"):
        torch.testing.assert_close(weights(two, stage), weights(own_run, stage), atol=1e-3, rtol=0)


def test_mmsegmentation_and_predict_give_the_runs_own_masks(dino_run, shapes, tmp_path):
    folder, photo = dino_run / "segmenter", str(shapes / "JPEGImages/shapes_0007.jpg")
    own = read_mask(dino_run / "validation/shapes_0007.png")
    model = init_model(str(folder / "config.py"), str(folder / "weights.pth"), device="cpu")
    assert (inference_model(model, photo).pred_sem_seg.data[0].numpy() == own).all()
    for _ in range(2):
        assert main(["predict", str(dino_run), photo, "--out", str(tmp_path), "--overlays"]) == 0
    assert (read_mask(tmp_path / "shapes_0007.png") == own).all()
    assert Image.open(tmp_path / "shapes_0007.overlay.jpg").size == own.shape[::-1]


def test_too_little_disk_stops_a_run_before_it_starts(data, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    assert run_dino(data, tmp_path / "run") == 2
    assert "GB free" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_faulty_true_masks_stop_a_run_before_it_starts(data, tmp_path, capsys):
    Image.new("L", (5, 5)).save(data / "SegmentationClass/shapes_0008.png")
    assert run_dino(data, tmp_path / "run") == 2
    assert "shapes_0008.png is 5x5" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_a_finished_stage_keeps_no_model_and_no_open_log(own_run, shapes, monkeypatch):
    models, logs, start = [], [], ProgressHook.before_test

    def note(hook, runner):
        models.append(weakref.ref(runner.model))
        logs.extend(h for h in runner.logger.handlers if isinstance(h, logging.FileHandler))
        start(hook, runner)

    monkeypatch.setattr(ProgressHook, "before_test", note)
    (own_run / "masks/shapes_0003.png").unlink()
    assert run_dino(shapes, own_run) == 0
    assert [model() for model in models] == [None]
    assert [log.stream for log in logs] == [None]
