"""--no-background, --val, and what a run says about its own classes."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from ipm_wsss.cli.main import main
from ipm_wsss.cli.results import print_results
from ipm_wsss.datasets.check import advice
from ipm_wsss.evaluation.confidence import Evidence
from ipm_wsss.evaluation.tag_doubts import tag_chances
from ipm_wsss.evaluation.verdicts import judge_classes
from ipm_wsss.store.masks import read_mask
from ipm_wsss.structures import Collection, Record
from support import TINY_IRNET, masks_of, photos, run_dino, stages, weights


def test_without_a_background_0_is_never_written_or_scored(run_without_background):
    for stage in ("masks", "validation"):
        assert all(np.all(mask) for mask in masks_of(run_without_background / stage).values())
        assert stages(run_without_background)[stage]["IoU"]["background"] is None


def test_irnet_takes_no_background_and_eps_refuses_it(shapes, tmp_path, capsys):
    words = ["run", str(shapes), "--out", str(tmp_path / "run"), "--no-background"]
    assert main([*words, "--recipe", "eps"]) == 2
    assert "needs a background" in capsys.readouterr().err
    assert main([*words, "--recipe", "irnet", "--cfg-options", *TINY_IRNET]) == 0
    for stage in ("masks", "validation"):
        assert all(np.all(mask) for mask in masks_of(tmp_path / "run" / stage).values())


@pytest.mark.parametrize(
    ("tags", "suggested"), [([(1, 2), (2, 3), (1, 2, 3)], True), ([(1,), (2,), (3,)], False)]
)
def test_no_background_is_suggested_for_tags_that_cover_images(tags, suggested):
    records = [Record(str(n), Path(f"{n}.png"), own) for n, own in enumerate(tags * 4)]
    notes = advice(Collection(Path(), ("background", "land", "road", "water"), records, []))
    assert any("--no-background" in note for note in notes) == suggested


def test_val_keeps_images_from_the_segmenter_and_counts_what_it_finds(tmp_path, capsys):
    data = photos(
        tmp_path / "data", *(f"{tag}/{n}.png" for tag in ("cat", "dog") for n in range(4))
    )
    run, once = (
        tmp_path / "run",
        [
            "segmenter.train_cfg.max_iters=None",
            "segmenter.train_cfg.min_iters=1",
            "segmenter.train_cfg.epochs=1",
        ],
    )
    assert run_dino(data, run, "--val", 0.25, options=once) == 0
    assert "false alarms" in capsys.readouterr().out
    assert len(masks_of(run / "masks")) == 8
    assert weights(run, "segmenter")["gauge.moments"][0, 0] == 6  # the images that it saw
    cat, dog = ((read_mask(run / f"validation/{tag}/3.png") == 1).any() for tag in ("cat", "dog"))
    counts = json.loads((run / "metrics.json").read_text())["classes"]["cat"]["held_out"]
    assert counts == dict(tagged=1, found=cat, untagged=1, false_alarms=dog)
    assert run_dino(data, run, "--val", 1) == 2


def judged(tagged=20, untagged=20, area=0.1, overlap=0.8, leak=0.0, agreement=0.7, found=10):
    def image(*tags):
        area_, overlap_, leak_, agreement_ = (
            np.full(len(tags), x) for x in (area, overlap, leak, agreement)
        )
        clues = dict(leak=leak_, agreement=agreement_)
        return Evidence(Record("a", Path(), tags), area_, overlap_, clues, np.zeros(2))

    recall = dict(tagged=10, found=found, untagged=10, false_alarms=0)
    images = [image(1)] * tagged + [image()] * untagged
    return judge_classes(images, ["background", "car"], {"car": recall}, {})


@pytest.mark.parametrize(
    ("change", "verdict", "words"),
    [
        ({}, "trusted", "hardly change"),
        (dict(area=0), "failed", "have no pixel"),
        (dict(overlap=0.1), "failed", "only 10%"),
        (dict(found=1, leak=0.5), "failed", "only 1 of 10"),
        (dict(tagged=8, untagged=0), "unsure", "its surroundings"),
        (dict(leak=0.5), "unsure", "also in those without"),
        (dict(agreement=0.05, area=0.001), "unsure", "--tile"),
    ],
)
def test_a_class_in_doubt_is_named_in_the_last_line(capsys, change, verdict, words):
    classes = judged(**change)
    assert classes["car"]["verdict"] == verdict
    assert words in classes["car"]["reason"] + classes["car"]["advice"]
    print_results(dict(stages={}, classes=classes), Path("run"))
    last = capsys.readouterr().out.splitlines()[-1]
    assert ("car" in last and words in last) == (verdict != "trusted")


def test_a_wrong_tag_cannot_vouch_for_itself():
    kinds = torch.arange(60) % 2
    gists = torch.nn.functional.one_hot(kinds, 200) + 0.1 * torch.randn(60, 200)
    tags = torch.nn.functional.one_hot(kinds).float()
    tags[0] = 1 - tags[0]
    doubts = (tag_chances(gists, tags) - tags).abs().amax(dim=1)
    assert doubts[0] > 0.9 and doubts[1:].max() < 0.5


def test_a_relearnt_class_is_not_judged_by_its_drafts():
    erratic = Evidence(Record("a", Path(), (1,)), np.ones(1), np.zeros(1), {})
    verdicts = (judge_classes([erratic], ["background", "car"], {}, x) for x in ({}, {1: 0.6}))
    before, after = (each["car"] for each in verdicts)
    assert (before["verdict"], after["verdict"]) == ("failed", "unsure") and "60%" in after[
        "reason"
    ]
