"""Our configs under MMSegmentation's own scripts, and its configs under ours."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import mmseg
import pytest
import torch

from ipm_wsss.cli import tools
from ipm_wsss.errors import InputError
from ipm_wsss.store.weights import read_checkpoint
from support import ROOT, by_hand_options, contents, masks_of, two_ranks

THEIRS = Path(mmseg.__file__).parent / ".mim"
CAM, IPM = "irnet/cam_r50_short_voc.py", "ipm/ipm-irnet_r50_short_voc.py"
CONFIDENT, EDGE = "irnet/confident_short_voc.py", "irnet/edge_r50_short_voc.py"
WALK, DEEPLAB = "irnet/walk_r50_short_voc.py", "deeplabv2/deeplabv2_r50_short_voc.py"


@pytest.fixture
def here(shapes, tmp_path, monkeypatch):
    """A working directory in which the configs' default paths hold."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOCAL_RANK", "0")  # their scripts would leave it set
    shutil.copytree(shapes, "data/VOCdevkit/VOC2012")
    return tmp_path


def call(whose, script, config, *arguments, options=()):
    words = [script, config, *arguments, *(["--cfg-options", *options] if options else [])]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [*map(str, words)])
        if whose == "ours":
            return getattr(tools, script)()
        runpy.run_path(str(THEIRS / f"tools/{script}.py"), run_name="__main__")


def stage(whose, script, name, *arguments, options=()):
    options = [*by_hand_options(name), *options]
    return call(whose, script, ROOT / "configs" / name, *arguments, options=options)


def logged(work_dir, key):
    lines = [
        line for log in sorted(work_dir.glob("*/vis_data/scalars.json")) for line in log.open()
    ]
    return [entry["step"] for entry in map(json.loads, lines) if key in entry]


def test_their_scripts_make_what_ours_do(here):
    for whose, run, options in (
        ("theirs", "work_dirs/short", []),
        ("ours", "run", ["run_dir=run"]),
    ):
        for script, name, *checkpoint in (
            ("train", CAM),
            ("train", IPM),
            ("test", IPM, f"{run}/ipm/weights.pth"),
            ("test", CONFIDENT, "none"),
            ("train", EDGE),
            ("test", WALK, f"{run}/edges/weights.pth"),
            ("train", DEEPLAB),
            ("test", DEEPLAB, f"{run}/segmenter/weights.pth"),
        ):
            assert not stage(whose, script, name, *checkpoint, options=options)
    for folder, count in (("confident", 7), ("masks", 7), ("validation", 3)):
        theirs = masks_of(here / "work_dirs/short" / folder)
        assert len(theirs) == count and theirs == masks_of(here / "run" / folder)

    weights = "work_dirs/short/segmenter/weights.pth"
    stage("theirs", "test", DEEPLAB, weights, "--out", "chosen")
    assert masks_of(here / "chosen") == masks_of(here / "run/validation")
    with pytest.raises(InputError, match="does not fit IpmClassifier"):
        stage("theirs", "test", IPM, weights)


def test_their_resume_goes_on_from_the_last_step(here):
    stage("theirs", "train", CAM, "--work-dir", "first")
    stage(
        "theirs", "train", CAM, "--work-dir", "first", "--resume", options=["train_cfg.max_iters=5"]
    )
    assert logged(here / "first", "loss") == [1, 2, 3, 4, 5]
    named = ["load_from=first/resume.pth", "train_cfg.max_iters=6"]
    stage("theirs", "train", CAM, "--work-dir", "second", "--resume", options=named)
    assert logged(here / "second", "loss") == [6]


def test_their_resume_goes_on_from_their_own_checkpoints(here):
    for steps in (2, 4):
        options = ["default_hooks.checkpoint.type=CheckpointHook", f"train_cfg.max_iters={steps}"]
        options.append("default_hooks.checkpoint.by_epoch=False")
        stage("theirs", "train", CAM, "--work-dir", "first", "--resume", options=options)
    assert logged(here / "first", "loss") == [1, 2, 3, 4]


@pytest.mark.parametrize("name", ["deeplabv2/deeplabv2_r50_short_voc.py", "dino/segmenter_voc.py"])
def test_a_segmenter_validates_while_it_trains_and_learns_the_same(here, own_run, name):
    options = [f"masks_dir={own_run / 'masks'}", "train_cfg.max_iters=4"]
    options += [f"features_dir={own_run / 'features'}"] * name.startswith("dino")
    stage("theirs", "train", name, "--work-dir", "plain", options=options)
    stage(
        "theirs", "train", name, "--work-dir", "val", options=[*options, "train_cfg.val_interval=2"]
    )
    assert (logged(here / "plain", "mIoU"), logged(here / "val", "mIoU")) == ([], [2, 4])
    one, other = (read_checkpoint(f"{d}/weights.pth")["state_dict"] for d in ("plain", "val"))
    torch.testing.assert_close(one, other, atol=0, rtol=0)


@pytest.mark.parametrize("whose", ["ours", "theirs"])
def test_a_runs_saved_config_scores_new_data_and_leaves_the_run_alone(here, own_run, capsys, whose):
    data, before = Path("data/VOCdevkit/VOC2012"), contents(own_run)
    (data / "ImageSets/Segmentation/val.txt").write_text("shapes_0008\n")
    files = (own_run / "segmenter/config.py", own_run / "segmenter/weights.pth")
    assert not call(whose, "test", *files, options=[f"data_root={data}"])
    assert "mIoU (1 images)" in capsys.readouterr().out
    assert contents(own_run) == before


def test_no_method_overwrites_anothers_classifier(here, capsys):
    names = [CAM, "seam/seam_r50_short_voc.py", "eps/eps_r50_short_voc.py"]
    for name in names:
        maps = ["saliency_dir=data/VOCdevkit/VOC2012/SegmentationClass"] * name.startswith("eps")
        assert stage("ours", "train", name, options=maps) == 0
    assert len({file.read_bytes() for file in here.glob("work_dirs/*/classifier/weights.pth")}) == 3
    before = (here / "work_dirs/short/classifier/weights.pth").read_bytes()
    assert stage("ours", "train", names[1], options=["run_dir=work_dirs/short"]) == 2
    assert "was trained by irnet" in capsys.readouterr().err
    assert (here / "work_dirs/short/classifier/weights.pth").read_bytes() == before


def test_a_misspelt_setting_is_refused_by_both(here, capsys):
    assert stage("ours", "train", CAM, options=["data_rot=x"]) == 2
    assert "Did you mean 'data_root'" in capsys.readouterr().err
    with pytest.raises(InputError, match="Did you mean 'threshold'"):
        stage("theirs", "train", CAM, options=["model.test_cfg.treshold=0.4"])


@two_ranks
def test_a_stock_config_trains_on_two_processes_and_tests_under_ours(here):
    config = THEIRS / "configs/fcn/fcn_r50-d8_4xb4-20k_voc12aug-512x512.py"
    Path("stock.py").write_text(_STOCK.format(base=str(config)))
    train = [ROOT / "tools/dist_train.sh", "stock.py", "2"]
    done = subprocess.run(train, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert call("ours", "test", "stock.py", "work_dirs/stock/iter_2.pth", "--out", "out.json") == 0
    assert 0 <= json.loads(Path("out.json").read_text())["mIoU"] <= 100


_STOCK = """
_base_ = {base!r}
model = dict(
    pretrained=None,
    data_preprocessor=dict(size=(64, 64)),
    backbone=dict(depth=18, stem_channels=4, base_channels=4),
    decode_head=dict(in_channels=32, channels=4),
    auxiliary_head=dict(in_channels=16, channels=4),
)
pipeline = [dict(type=name) for name in ("LoadImageFromFile", "LoadAnnotations", "PackSegInputs")]
few = dict(num_workers=0, persistent_workers=False)
dataset = dict(_base_.dataset_train, pipeline=pipeline, _delete_=True)
train_dataloader = dict(few, batch_size=2, dataset=dataset)
val_dataloader = test_dataloader = dict(few, dataset=dict(pipeline=pipeline))
train_cfg = dict(max_iters=2)
"""
