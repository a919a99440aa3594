"""COCO's JSON, as it comes back from a labelling tool."""

import json

import numpy as np
import pytest

from drawn import NAMES, SIZE, corrections_in, exported_coco, scene, write_run
from ipm_wsss import InputError
from ipm_wsss.store.masks import write_mask

SQUARE = [70, 45, 78, 45, 78, 53, 70, 53]


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path)


@pytest.fixture
def coco(run, tmp_path):
    """Its first three annotations are the ring, the box and the line of `a/0`."""
    return exported_coco(run, tmp_path / "out.json")


def back(coco, run):
    (run.parent / "back.json").write_text(json.dumps(coco))
    return corrections_in(run.parent / "back.json", run)


def polygon(corners, value=1, image=1):
    return dict(image_id=image, category_id=value, segmentation=[corners])


def test_rounding_renumbering_and_renaming_correct_nothing(run, coco):
    for annotation in coco["annotations"]:
        annotation["segmentation"] = np.round(annotation["segmentation"]).tolist()
        annotation["category_id"] = str(7 - annotation["category_id"])
    for category in coco["categories"]:
        category["id"] = 7 - category["id"]
    for image in coco["images"]:
        image["file_name"] = "images/0a1b2c3d-" + image["file_name"].split("/")[-1].replace(
            " ", "_"
        )
    coco["annotations"].reverse()
    marks, notes = back(coco, run)
    assert not marks and notes.endswith("changes nothing.")


def test_outlines_are_compared_with_the_export_although_the_masks_have_changed(run, coco):
    for name in NAMES:
        write_mask(run / f"masks/{name}.png", scene(20))
    exported_coco(run, run.parent / "later.json")
    assert not back(coco, run)[0]


def test_a_new_outline_marks_only_its_own_pixels(run, coco):
    coco["annotations"].append(polygon(SQUARE))
    expected = np.full(SIZE, 255)
    expected[45:53, 70:78] = 1
    marks = back(coco, run)[0]
    assert [*marks] == ["a/0"] and (marks["a/0"] == expected).all()


def test_a_deleted_outline_is_background_and_its_neighbours_stay_unmarked(run, coco):
    del coco["annotations"][0]
    marks = back(coco, run)[0]["a/0"]
    assert (marks[scene(0) == 1] == 0).all() and (marks[scene(0) > 1] == 255).all()


def test_a_moved_corner_and_a_new_class(run, coco):
    coco["annotations"][0]["category_id"] = 3
    coco["annotations"][1]["segmentation"] = [[80, 10, 100, 10, 100, 40, 80, 40]]
    marks = back(coco, run)[0]["a/0"]
    assert (marks[scene(0) == 1] == 3).mean() > 0.97
    assert (marks[10:40, 80:100] == 2).all() and (marks[10:40, 100:110] == 0).all()


def test_a_large_new_outline_spares_the_objects_within_it(run, coco):
    coco["annotations"].append(polygon([70, 0, 120, 0, 120, 55, 70, 55]))
    marks = back(coco, run)[0]["a/0"]
    assert marks[2, 72] == 1 and (marks[scene(0) == 2] == 255).all()


@pytest.mark.parametrize("packed", [True, False])
def test_what_was_painted_comes_as_run_lengths(run, coco, packed):
    codec = pytest.importorskip("pycocotools.mask")
    painted = np.zeros(SIZE, np.uint8, order="F")
    painted[45:53, 70:78] = painted[0, 118:] = 1
    borders = np.flatnonzero(np.diff(painted.ravel("F"))) + 1
    counts = np.diff([0, *borders, painted.size]).tolist()
    counts = codec.encode(painted)["counts"].decode() if packed else counts
    coco["annotations"].append(dict(polygon([]), segmentation=dict(counts=counts, size=SIZE)))
    assert (back(coco, run)[0]["a/0"] == np.where(painted, 1, 255)).all()


def test_an_image_whose_outlines_were_all_deleted_is_background(run, coco):
    del coco["annotations"][:3]
    assert (back(coco, run)[0]["a/0"][scene(0) > 0] == 0).all()


def test_images_that_nobody_labelled_keep_their_masks(run, coco):
    marks, notes = back(dict(coco, annotations=[polygon(SQUARE)]), run)
    assert [*marks] == ["a/0"] and "9 image(s) have no outlines" in notes


def test_a_file_that_began_empty_gives_whole_masks(run):
    images, categories = [dict(id=1, file_name="a/0.jpg")], [dict(id=1, name="No")]
    marks = back(dict(images=images, categories=categories, annotations=[polygon(SQUARE)]), run)[0]
    assert np.bincount(marks["a/0"].ravel()).tolist() == [SIZE[0] * SIZE[1] - 64, 64]


def test_boxes_alone_erase_nothing(run, coco):
    for annotation in coco["annotations"][:3]:
        annotation["segmentation"] = []
    marks, notes = back(coco, run)
    assert not marks and "3 annotation(s)" in notes


def test_without_a_background_a_deletion_marks_nothing(tmp_path):
    run = write_run(tmp_path, has_background=False)
    coco = exported_coco(run, tmp_path / "out.json")
    del coco["annotations"][0]
    marks, notes = back(coco, run)
    assert not marks and "Draw the right class in its place in: a/0" in notes


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("categories", dict(name="yes"), "Unknown class 'yes'"),
        ("images", dict(width=90, height=120), "is 90x120, but upright it is 120x90"),
        ("images", dict(file_name="test 2.jpg"), "has test 2 twice"),
        ("images", dict(id=2), "gives one id to several"),
        ("annotations", dict(image_id=99), "annotations.0 has an image_id"),
        ("annotations", dict(segmentation=[[1, 2, 3]]), "an x lacks its y"),
        ("annotations", dict(segmentation=dict(counts=[1, 2])), "do not make up 120x90"),
    ],
)
def test_a_faulty_file_is_named(run, coco, part, change, message):
    coco[part][0].update(change)
    with pytest.raises(InputError, match=message):
        back(coco, run)


def test_a_file_of_another_format_or_of_other_photos(run, coco):
    with pytest.raises(InputError, match="Choose the format COCO"):
        back([], run)
    with pytest.raises(InputError, match="has none of the images"):
        back(dict(coco, images=[dict(id=1, file_name="other.jpg")]), run)
