import shutil

import pytest
import torch
from PIL import Image

from ipm_wsss.cli.main import main
from ipm_wsss.engine.progress_hook import ProgressHook
from support import TINY_IRNET, masks_of, skipped, stages, two_ranks, weights

STAGES = ["classifier", "ipm", "seeds", "confident", "edges", "masks", "segmenter", "validation"]


@pytest.fixture
def moved_run(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "moved")


def run(data, out, *arguments, options=()):
    words = [str(data), "--out", str(out), "--recipe", "irnet-ipm", *arguments]
    return main(["run", *words, "--cfg-options", *TINY_IRNET, *options])


def test_what_a_run_leaves(finished_run, shapes):
    assert (finished_run / "classes.txt").read_text() == "background\ndisc\nsquare\ntriangle\n"
    results = stages(finished_run)
    assert list(results) == STAGES
    scored = {name: result["images"] for name, result in results.items() if "mIoU" in result}
    assert scored == dict(seeds=7, masks=7, validation=3)
    for number in range(7):
        mask = Image.open(finished_run / f"masks/shapes_{number:04d}.png")
        photo = Image.open(shapes / f"JPEGImages/shapes_{number:04d}.jpg")
        assert (mask.mode, mask.size) == ("P", photo.size)
    assert not list(finished_run.rglob("resume.pth"))


def test_true_masks_and_held_out_tags_change_no_result(finished_run, data, tmp_path):
    shutil.rmtree(data / "SegmentationClass")
    for number in (7, 8, 9):
        (data / f"Annotations/shapes_{number:04d}.xml").unlink()
    assert run(data, tmp_path / "blind") == 0
    assert not any("mIoU" in result for result in stages(tmp_path / "blind").values())
    assert masks_of(tmp_path / "blind/masks") == masks_of(finished_run / "masks")
    torch.testing.assert_close(
        weights(tmp_path / "blind", "segmenter"), weights(finished_run, "segmenter"), atol=0, rtol=0
    )


def test_a_moved_run_on_moved_data_redoes_nothing(moved_run, data, finished_run, capsys):
    assert run(data, moved_run) == 0
    assert skipped(capsys) == STAGES
    assert stages(moved_run) == stages(finished_run)


def test_a_new_threshold_redoes_only_what_follows(moved_run, data, capsys):
    options = ["masks.model.refiners.walk.threshold=1"]
    assert run(data, moved_run, "--until", "masks", options=options) == 0
    assert skipped(capsys) == STAGES[:5]
    assert {v for mask in masks_of(moved_run / "masks").values() for r in mask for v in r} == {0}
    assert list(stages(moved_run)) == STAGES[:6]
    assert not (moved_run / "segmenter").exists()  # it learnt from the old masks
    assert (moved_run / "replaced/segmenter/weights.pth").exists()


def test_stopping_at_the_masks_keeps_a_segmenter_that_still_fits_them(moved_run, data):
    assert run(data, moved_run, "--until", "masks") == 0
    assert (moved_run / "segmenter/weights.pth").exists()


def test_new_seeds_do_not_retrain_what_does_not_read_them(moved_run, data, capsys):
    assert run(data, moved_run, "--until", "masks", options=["model.test_cfg.gamma=0.1"]) == 0
    assert skipped(capsys) == ["classifier", "ipm"]


def test_other_data_leaves_no_stale_mask_and_an_untagged_image_is_background(moved_run, data):
    (data / "ImageSets/Segmentation/train.txt").write_text("shapes_0000\nshapes_0001\n")
    (data / "Annotations/shapes_0001.xml").write_text("<annotation/>")
    assert run(data, moved_run, "--until", "masks", "--recipe", "irnet") == 0
    masks = masks_of(moved_run / "masks")
    assert sorted(masks) == ["shapes_0000", "shapes_0001"]
    assert not any(map(any, masks["shapes_0001"]))


def test_without_refiners_the_masks_are_the_seeds(moved_run, data):
    assert run(data, moved_run, "--until", "masks", "--refiners", "none") == 0
    results = stages(moved_run)
    assert list(results) == ["classifier", "ipm", "seeds", "masks"]
    assert results["masks"]["IoU"] == results["seeds"]["IoU"]


def test_an_interrupted_training_resumes_to_the_same_weights(
    finished_run, data, tmp_path, monkeypatch
):
    steps = []

    def interrupt_once(self, runner, *_, **__):
        steps.append(runner.iter)
        if len(steps) == 8:
            raise KeyboardInterrupt

    monkeypatch.setattr(ProgressHook, "after_train_iter", interrupt_once)
    arguments = (data, tmp_path / "run", "--until", "masks", "--refiners", "none")
    assert run(*arguments, options=["default_hooks.checkpoint.interval=2"]) == 1
    assert run(*arguments) == 0
    assert steps == [0, 1, 2, 3, 0, 1, 2, 3, 2, 3]
    torch.testing.assert_close(weights(tmp_path / "run", "ipm"), weights(finished_run, "ipm"))


@two_ranks
def test_two_processes(finished_run, moved_run, data):
    shutil.rmtree(moved_run / "masks")
    assert run(data, moved_run, "--until", "masks", "--nproc", "2") == 0
    assert masks_of(moved_run / "masks") == masks_of(finished_run / "masks")


def test_the_paper_schedule_runs_to_the_end(data, tmp_path):
    options = ["train_cfg.max_iters=1", "train_dataloader.batch_size=2"]
    assert run(data, tmp_path / "run", "--schedule", "paper", options=options) == 0
    assert list(stages(tmp_path / "run")) == STAGES
    assert "displacement_head.output.weight" in weights(tmp_path / "run", "edges")


def test_someones_folder_is_left_alone(data, tmp_path, capsys):
    (tmp_path / "mine/masks").mkdir(parents=True)
    assert run(data, tmp_path / "mine") == 2
    assert "other files" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["masks"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--recipe", "irnet_ipm"], "Did you mean 'irnet-ipm'"),
        (["--refiners", "walk,cfr"], "Unknown refiner 'cfr'"),
        (["--segmenter", "deeplab"], "deeplabv2-r101, deeplabv2-r50"),
        (["--truth", "nowhere"], "does not exist"),
        (["--nproc", "4"], "smallest batch"),
        (["--cfg-options", "model.bakbone.depth=1"], "no stage reads this setting"),
        (["--cfg-options", "segmenter.model.backbone.weights=gone.pth"], "no weights file"),
    ],
)
def test_wrong_input_stops_a_run_before_it_starts(data, tmp_path, capsys, arguments, message):
    assert run(data, tmp_path / "run", *arguments) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert not (tmp_path / "run").exists()


def test_a_training_that_diverges_stops_early_with_one_message(data, tmp_path, capsys):
    options = ["classifier.optim_wrapper.optimizer.lr=1e20", "classifier.train_cfg.max_iters=5000"]
    arguments = ["--out", str(tmp_path / "run"), "--recipe", "irnet", "--cfg-options"]
    assert main(["run", str(data), *arguments, *TINY_IRNET, *options]) == 2
    assert "error: Training diverged" in capsys.readouterr().err
    assert not list((tmp_path / "run/classifier").glob("*.pth"))
