"""SEAM and EPS from tags to masks, on both schedules, and EPS's saliency."""

import json
import re
import shutil

import numpy as np
import pytest
import torch
from PIL import Image

from ipm_wsss.cli.main import main
from ipm_wsss.engine.config import parse_options
from ipm_wsss.paper.tables import Study
from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.plan import plan, unused_options
from support import masks_of, skipped, stages, tiny, two_ranks, weights

OWN_SALIENCY = ["features", "prototypes", "objects", "saliency"]


def small_crops(choices):
    """The schedules' own would be mostly canvas around these photos, and take far longer."""
    return [
        f"{stage.name}.train_dataloader.dataset.pipeline.{index}.size=96"
        for stage in plan(choices)
        if stage.action == "train"
        for index, step in enumerate(stage.config.train_dataloader.dataset.pipeline)
        if step["type"] == "RandomCanvasCrop"
    ]


def run(data, out, recipe, *arguments, schedule="short", options=()):
    small = tiny(recipe, schedule) + small_crops(Choices(recipe, schedule))
    spare = unused_options(Choices(recipe, schedule, options=parse_options(small)))
    words = [data, "--out", out, "--recipe", recipe, "--schedule", schedule, "--until", "masks"]
    used = [pair for pair in small if pair.partition("=")[0] not in spare]
    return main(["run", *map(str, [*words, *arguments]), "--cfg-options", *used, *options])


@pytest.fixture
def saliency(data):
    """Inside the data's folder, and at another size than the photos."""
    (data / "maps").mkdir()
    for photo in (data / "JPEGImages").iterdir():
        Image.open(photo).convert("L").resize((40, 30)).save(data / f"maps/{photo.stem}.png")
    return data / "maps"


@pytest.mark.parametrize("schedule", ["short", "paper"])
@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("seam-ipm", ["classifier", "ipm", "seeds", "confident", "affinity", "masks"]),
        ("eps-ipm", [*OWN_SALIENCY, "classifier", "ipm", "seeds", "masks"]),
    ],
)
def test_every_stage_takes_steps_with_and_without_ipm(
    data, tmp_path, capsys, recipe, expected, schedule
):
    out, variant = tmp_path / "run", dict(short="IPM-CP", paper="IPM")[schedule]
    assert run(data, out, recipe, schedule=schedule) == 0
    assert (
        re.search(r"uses (IPM[-\w]*)", capsys.readouterr().err.partition("To make")[0])[1]
        == variant
    )
    assert json.loads((out / "metrics.json").read_text())["ipm"] == variant
    assert list(stages(out)) == expected
    assert len(masks_of(out / "masks")) == 7
    trained = weights(out, "classifier")
    assert run(data, out, recipe.removesuffix("-ipm"), schedule=schedule) == 0
    assert list(stages(out)) == [name for name in expected if name != "ipm"]
    assert "ipm" not in json.loads((out / "metrics.json").read_text())

    frozen = ["classifier.optim_wrapper.optimizer.lr=0"]
    assert run(data, out, recipe, "--refiners", "none", schedule=schedule, options=frozen) == 0
    heads = [key for key in trained if key.startswith("head.")]
    assert not any(torch.equal(trained[key], weights(out, "classifier")[key]) for key in heads)


def test_the_results_say_whose_saliency_was_used(data, saliency, tmp_path, capsys):
    out = tmp_path / "run"
    assert run(data, out, "eps") == 0
    assert json.loads((out / "metrics.json").read_text())["saliency"] == "own"
    assert "foreground of the dino recipe" in (out / "report.html").read_text()
    assert run(data, out, "eps", "--saliency", saliency) == 0
    assert json.loads((out / "metrics.json").read_text())["saliency"] == "given"
    assert list(stages(out)) == ["classifier", "seeds", "masks"]

    capsys.readouterr()
    moved = shutil.move(saliency, tmp_path / "moved")
    assert run(data, out, "eps", "--saliency", moved) == 0
    assert skipped(capsys) == ["classifier", "seeds", "masks"]
    Image.fromarray(np.zeros((9, 9), np.uint8)).save(moved / "shapes_0003.png")
    assert run(data, out, "eps", "--saliency", moved) == 0
    assert skipped(capsys) == []


def test_faulty_saliency_stops_a_run_before_it_starts(data, saliency, tmp_path, capsys):
    (saliency / "shapes_0001.png").unlink()
    Image.new("RGB", (9, 9), "red").save(saliency / "shapes_0002.png")
    assert run(data, tmp_path / "run", "eps", "--saliency", saliency) == 2
    error = capsys.readouterr().err
    assert "no saliency map shapes_0001.png" in error and "shapes_0002.png is in colour" in error
    assert run(data, tmp_path / "run", "seam", "--saliency", saliency) == 2
    assert "reads no --saliency" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_without_resnet38s_weights_the_message_says_where_they_are(data, tmp_path, capsys):
    words = [str(data), "--out", str(tmp_path / "run"), "--recipe", "seam", "--schedule", "paper"]
    assert main(["run", *words]) == 2
    error = capsys.readouterr().err
    assert "github.com/YudeWang/SEAM" in error and error.count("\n") == 1
    assert "classifier.model.backbone.weights=FILE affinity.model.backbone.weights=FILE." in error


def test_without_a_network_one_message_names_the_settings(data, tmp_path, capsys, monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("ipm_wsss.store.hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("ipm_wsss.store.hub.hf_hub_download", unreachable)
    assert main(["run", str(data), "--out", str(tmp_path / "run"), "--recipe", "eps"]) == 2
    error = capsys.readouterr().err
    assert error.endswith("--cfg-options features.model.backbone.weights=FILE.\n")
    assert error.count("\n") == 1


@two_ranks
def test_seams_dropout_and_losses_do_not_depend_on_the_ranks(data, tmp_path):
    small = tiny("seam", "paper") + small_crops(Choices("seam", "paper"))
    options = parse_options([*small, "classifier.optim_wrapper.optimizer.lr=0.01"])
    for ranks in (1, 2):
        study = Study(
            data, tmp_path / str(ranks), Choices(schedule="paper", options=options), ranks
        )
        study.metrics("seam", "classifier")
    one, two = (weights(tmp_path / ranks / "seam", "classifier") for ranks in "12")
    torch.testing.assert_close(one, two, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    ("recipe", "option", "first"),
    [("seam-ipm", "ipm.model.classifier_weights", "ipm"), ("eps", "seeds.load_from", "seeds")],
)
def test_a_given_classifier_replaces_its_stage(recipe, option, first):
    planned = plan(Choices(recipe, "paper", options={option: "theirs.pth"}), {"masks"})
    assert planned[0].name == first


def test_a_given_classifier_needs_no_pretrained_weights(data, tmp_path, capsys):
    assert run(data, tmp_path / "first", "eps", schedule="paper") == 0
    file = shutil.copy(tmp_path / "first/classifier/weights.pth", tmp_path / "a, b.pth")
    options = [f"seeds.load_from={file}", "classifier.model.backbone.weights=absent.params"]
    assert run(data, tmp_path / "run", "eps", schedule="paper", options=options) == 0
    assert masks_of(tmp_path / "run/masks") == masks_of(tmp_path / "first/masks")

    checkpoint = torch.load(file)
    checkpoint["state_dict"]["head.classifier.weight"] *= 2
    torch.save(checkpoint, file)
    capsys.readouterr()
    assert run(data, tmp_path / "run", "eps", schedule="paper", options=options) == 0
    assert skipped(capsys) == []
