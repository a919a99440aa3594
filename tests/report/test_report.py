import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from ipm_wsss.evaluation.confidence import weigh
from ipm_wsss.report.curves import loss_curve
from ipm_wsss.report.pictures import COLOURS, overlay
from ipm_wsss.report.suspects import judge
from ipm_wsss.structures import Cam, Record
from support import SCRIPT


def test_a_spreadsheet_sees_names_as_text(awkward_run):
    with (awkward_run / "suspects.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = {row["image"]: row["tags"] for row in csv.DictReader(file)}
    assert rows == {"'=a.jpg": SCRIPT, "<img src=x>.jpg": "'=1+1"}


def test_excel_is_told_that_the_suspects_are_utf8(awkward_run):
    assert (awkward_run / "suspects.csv").read_bytes().startswith(b"\xef\xbb\xbfimage,")


def verdict(mask, seeded, chances=None):
    scores = torch.tensor([[seeded]], dtype=torch.float32)
    seeds = Cam(torch.tensor([1]), scores, torch.tensor(0.5), (1, len(mask)))
    evidence = weigh(Record("a", Path(), (1,)), np.array([mask], np.uint8), seeds)
    return judge(replace(evidence, chances=chances), ["background", "dog", "cat"])


@pytest.mark.parametrize(
    ("mask", "seeded", "reasons"),
    [
        ([0, 0, 0, 0], [1, 0, 0, 0], ("no pixels for dog",)),
        ([1, 1, 1, 1], [1, 1, 1, 1], ("fills the frame",)),
        ([1, 1, 0, 0], [0, 1, 1, 1], ("low confidence",)),
    ],
)
def test_suspect_masks_rank_below_a_clear_one(mask, seeded, reasons):
    clear, suspect = verdict([1, 1, 0, 0], [1, 1, 0, 0]), verdict(mask, seeded)
    assert (clear.reasons, suspect.reasons) == ((), reasons)
    assert suspect.confidence < clear.confidence


@pytest.mark.parametrize(
    ("dog", "cat", "reason"),
    [
        (0.01, 0.99, "tagged dog, looks like cat"),
        (0.01, 0.01, "tagged dog, which is not to be seen"),
        (0.99, 0.99, "looks like cat, which is not tagged"),
    ],
)
def test_a_doubtful_tag_ranks_a_clear_mask_below_a_poor_one(dog, cat, reason):
    suspect = verdict([1, 1, 0, 0], [1, 1, 0, 0], np.array([0, dog, cat]))
    assert suspect.reasons == (reason,)
    assert suspect.confidence < verdict([1, 1, 0, 0], [0, 1, 1, 1], np.array([0, 1, 0])).confidence


def test_an_overlay_outlines_a_class_in_its_colour():
    picture = np.array(overlay(Image.new("RGB", (4, 1), "white"), np.array([[0, 2]], np.uint8)))
    assert picture[0, 2].tolist() == COLOURS[2].tolist()
    assert len(set(picture[0, 0])) == 1 and len(set(picture[0, 3])) == 2


def test_a_loss_curve_joins_the_tries_and_survives_a_cut_line(tmp_path):
    tries = {
        "1": '{"iter": 1, "loss": 4}\n{"iter": 2, "loss": 3}\n{"it',
        "2": '{"iter": 2, "loss": 2}\n{"iter": 4, "loss": 1}\n',
    }
    for name, text in tries.items():
        (tmp_path / name / "vis_data").mkdir(parents=True)
        (tmp_path / name / "vis_data/scalars.json").write_text(text)
    assert loss_curve(tmp_path).points == "25.0,0.0 50.0,50.0 100.0,75.0"
