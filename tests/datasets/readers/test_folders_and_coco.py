import json
import shutil

import pytest

from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.errors import InputError
from ipm_wsss.store.workshop import Workshop
from support import photos, tags_in


def test_class_folders(tmp_path):
    photos(tmp_path, "dog/1.jpg", "sofa/deep/1.jpg", "background/2.png", "loose.jpg", ".x/3.jpg")
    (tmp_path / "dog/loop").symlink_to(tmp_path)
    expected = {"background/2.png": [], "dog/1.jpg": ["dog"], "sofa/deep/1.jpg": ["sofa"]}
    assert tags_in(tmp_path) == expected


def test_a_photo_copied_into_two_class_folders_has_both_tags(tmp_path):
    photos(tmp_path, "dog/1.bmp", "sofa/1.bmp")
    shutil.copy(tmp_path / "dog/1.bmp", tmp_path / "sofa/2.bmp")
    both = ["dog", "sofa"]
    assert tags_in(tmp_path) == {"dog/1.bmp": both, "sofa/1.bmp": ["sofa"], "sofa/2.bmp": both}


def test_a_run_or_true_masks_among_the_class_folders_are_no_class(tmp_path):
    photos(tmp_path, "dog/1.jpg", "truth/dog/1.png")
    with Workshop(tmp_path / "run") as shop:
        shop.begin({})
        photos(tmp_path, "run/masks/dog/1.png")
    assert read_collection(tmp_path, skip=[tmp_path / "truth"]).classes == ("background", "dog")


@pytest.mark.parametrize(
    "names", [["a.jpg"], ["train/dog/a.jpg", "val/dog/b.jpg"], ["images/a.jpg"]]
)
def test_a_folder_without_class_folders_asks_for_tags(tmp_path, names):
    with pytest.raises(InputError, match="--tags"):
        tags_in(photos(tmp_path, *names))


@pytest.fixture
def coco():
    return dict(
        images=[dict(id=5, file_name="a.jpg"), dict(id=2, file_name="b.jpg")],
        categories=[dict(id=10, name="cat"), dict(id=90, name="unused"), dict(id=9, name="sofa")],
        annotations=[dict(image_id="5", category_id=10), dict(image_id=5, category_id=9)],
    )


def test_coco_classes_follow_their_ids(tmp_path, coco):
    (tmp_path / "tags.json").write_text(json.dumps(coco), encoding="utf-8-sig")
    photos(tmp_path, "a.jpg", "b.jpg")
    assert tags_in(tmp_path, tmp_path / "tags.json") == {"a.jpg": ["sofa", "cat"], "b.jpg": []}
    assert read_collection(tmp_path, tmp_path / "tags.json").classes[1:] == (
        "sofa",
        "cat",
        "unused",
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict(annotations=[dict(image_id=5, category_id=1)]), "categories that it lacks: ids 1"),
        (dict(annotations=[dict(image_id=5)]), "lacks 'category_id'"),
        (dict(images=[dict(id=5, file_name="../a.jpg")]), "has no image"),
        (dict(images=[dict(id=5, file_name="a.jpg")] * 2), "one id to several images"),
        (dict(categories=[dict(id=9, name=None)]), "Category 9.*has no name"),
        (dict(categories=7), "another shape"),
    ],
)
def test_faulty_coco_is_refused_with_its_cause(tmp_path, coco, change, message):
    (tmp_path / "tags.json").write_text(json.dumps(coco | change))
    with pytest.raises(InputError, match=message):
        tags_in(photos(tmp_path, "a.jpg", "b.jpg"), tmp_path / "tags.json")
