"""What `run --corrections` brings ends in the run's own corrections."""

import json

import numpy as np
import pytest
from PIL import Image

from drawn import exported_coco
from ipm_wsss.store.masks import read_mask
from support import contents, masks_of, paint, run_dino

NAME = "shapes_0002"


@pytest.fixture
def correct(own_run, shapes):
    return lambda path: run_dino(shapes, own_run, "--until", "masks", "--corrections", path)


def click(run, folder, place, value):
    marks = np.full_like(read_mask(run / f"masks/{NAME}.png"), 255)
    marks[place] = value
    folder.mkdir()
    Image.fromarray(marks).save(folder / f"{NAME}.png")
    return folder


def test_marks_add_up_and_the_same_folder_again_undoes_no_later_work(own_run, tmp_path, correct):
    first = click(own_run, tmp_path / "first", np.s_[1, 1:3], 3)
    assert correct(first) == 0
    second = click(own_run, tmp_path / "second", np.s_[1, 2:4], 2)
    assert correct(second) == 0
    assert read_mask(own_run / f"corrections/{NAME}.png")[1, :5].tolist() == [255, 3, 2, 2, 255]
    paint(own_run / f"corrections/{NAME}.png", 1, corner=3)
    assert correct(second) == 0
    assert read_mask(own_run / f"masks/{NAME}.png")[1, :4].tolist() == [1, 1, 1, 2]
    assert len([*own_run.glob("set_aside/corrections/*")]) == 1


def test_marks_go_on_top_of_a_mask_that_was_edited_in_place(own_run, tmp_path, correct):
    expected = paint(own_run / f"masks/{NAME}.png", 3)
    expected[1][1] = 2
    assert correct(click(own_run, tmp_path / "fixes", (1, 1), 2)) == 0
    assert masks_of(own_run / "masks")[NAME] == expected


def test_a_faulty_correction_changes_nothing(own_run, tmp_path, correct, capsys):
    before = contents(own_run)
    assert correct(click(own_run, tmp_path / "fixes", (1, 1), 9)) == 2
    assert "has the value 9" in capsys.readouterr().err
    assert contents(own_run) == before


def test_the_round_trip_twice_over(own_run, tmp_path, correct, capsys):
    coco, file = exported_coco(own_run, tmp_path / "out.json"), tmp_path / "back.json"
    image = next(each["id"] for each in coco["images"] if NAME in each["file_name"])
    square = dict(image_id=image, category_id=3, segmentation=[[0, 0, 9, 0, 9, 9, 0, 9]])
    file.write_text(json.dumps(dict(coco, annotations=[*coco["annotations"], square])))
    assert correct(file) == 0
    assert [*masks_of(own_run / "corrections")] == [NAME]
    assert read_mask(own_run / f"masks/{NAME}.png")[0, 0] == 3
    assert correct(file) == 0
    assert "back.json changes nothing" in capsys.readouterr().err

    square["category_id"] = 1
    file.write_text(json.dumps(dict(coco, annotations=[*coco["annotations"], square])))
    assert correct(file) == 0
    assert read_mask(own_run / f"masks/{NAME}.png")[0, 0] == 1
