import json
import shutil

import pytest

from ipm_wsss.datasets.readers import ReadOptions, read_collection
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


@pytest.mark.parametrize("root", ["things", "cat"])
def test_cocos_unused_parent_category_takes_no_value(tmp_path, coco, root):
    children = [each | dict(supercategory=root) for each in coco["categories"]]
    coco["categories"] = [dict(id=0, name=root, supercategory="none"), *children]
    (tmp_path / "tags.json").write_text(json.dumps(coco))
    collection = read_collection(photos(tmp_path, "a.jpg", "b.jpg"), tmp_path / "tags.json")
    assert collection.classes[1:] == ("sofa", "cat", "unused") and root in collection.notes[0]


@pytest.mark.parametrize(
    "names",
    [
        "Training/cup/1.jpg Testing/plate/2.jpg",
        "lernen/cup/1.jpg lernen/plate/1.jpg pruefen/cup/2.jpg",
        "lernen/cup/1.jpg lernen/plate/1.jpg pruefen/2.jpg",
        "all/cup/1.jpg all/plate/1.jpg",
        "a/a/cup/1.jpg a/a/plate/1.jpg b/raw/cup/2.jpg",
        "cups_train/1.jpg cups_test/2.jpg",
        "cup/1.jpg plate/1.jpg test/2.jpg",
    ],
)
def test_folders_that_may_be_splits_are_classes_only_if_they_are_listed(tmp_path, names):
    with pytest.raises(InputError, match="may be splits"):
        tags_in(photos(tmp_path, *names.split()))
    expected = {name: [name.partition("/")[0]] for name in names.split()}
    (tmp_path / "classes.txt").write_text("\n".join({tags[0] for tags in expected.values()}))
    assert tags_in(tmp_path) == expected


def test_masks_are_not_taken_for_photos(tmp_path):
    photos(tmp_path, "dog/1.png", "dog/1_mask.png", "train/face_mask.png")
    assert list(tags_in(tmp_path)) == ["dog/1.png", "train/face_mask.png"]
    assert "dog/1_mask.png" in read_collection(tmp_path).notes[0]
    with pytest.raises(InputError, match="may hold masks"):
        tags_in(photos(tmp_path, "dog/masks/1.png"))


def test_every_file_is_used_or_named(tmp_path):
    photos(tmp_path, "dog/1.gif", "dog/2.jfif", "dog/3.ppm", "dog/4.TGA")
    for name in ("dog/5.dcm", "classes.txt"):
        (tmp_path / name).write_text("dog")
    assert len(tags_in(tmp_path)) == 4
    (note,) = read_collection(tmp_path).notes
    assert note.endswith("left out: dog/5.dcm.")


def test_a_folder_that_may_mean_nothing_is_either_background_or_a_listed_class(tmp_path):
    with pytest.raises(InputError, match=r"--background good\b.*classes\.txt"):
        tags_in(photos(tmp_path, "dent/1.jpg", "good/1.jpg"))
    (tmp_path / "classes.txt").write_text("good\ndent")
    assert tags_in(tmp_path)["good/1.jpg"] == ["good"]
    collection = read_collection(tmp_path, options=ReadOptions(background=["Good"]))
    assert collection.classes[1:] == ("dent",)
    assert [record.tags for record in collection.training] == [(1,), ()]


def test_options_for_tables_are_refused_without_one(tmp_path):
    with pytest.raises(InputError, match="need a table"):
        read_collection(photos(tmp_path, "dog/1.jpg"), options=ReadOptions(tag_separator=" "))


def test_the_folder_that_a_refusal_names_holds_the_class_folders(tmp_path):
    photos(tmp_path, "seg_test/seg_test/sea/1.jpg", "seg_train/seg_train/sea/2.jpg")
    with pytest.raises(InputError, match=r"such as \S+seg_train.seg_train,"):
        tags_in(tmp_path)


def test_ordinary_names_are_classes_and_a_faint_doubt_is_a_note(tmp_path):
    names = ["train station", "test tube", "masks", "other"]
    expected = {f"{name}/{number}.jpg": [name] for number, name in enumerate(names)}
    assert tags_in(photos(tmp_path, *expected)) == expected
    (note,) = read_collection(tmp_path).notes
    assert "'other' is taken as an object" in note and "--background" in note
