"""VOC2012 with SBD, and COCO 2014, as miniatures in their published formats."""

import json

import pytest

from ipm_wsss.cli.main import main
from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.store.masks import read_mask
from support import photos, run_dino, stages


def lines(*numbers):
    return "".join(f"shapes_{number:04d}\n" for number in numbers)


@pytest.fixture
def sbd(data, tmp_path):
    (data / "ImageSets/Segmentation/train.txt").write_text(lines(0, 1))
    (tmp_path / "benchmark_RELEASE/dataset").mkdir(parents=True)
    (tmp_path / "benchmark_RELEASE/dataset/train.txt").write_text(lines(1, 2, 7))
    (tmp_path / "benchmark_RELEASE/dataset/val.txt").write_text(lines(4, 8))
    return tmp_path / "benchmark_RELEASE"


def test_sbds_images_join_the_training_list_but_vocs_val_never_does(data, sbd):
    for folder in (sbd, sbd / "dataset", sbd.parent):
        assert main(["prepare", str(data), "--sbd", str(folder)]) == 0
    collection = read_collection(data)
    assert [record.id for record in collection.training] == lines(0, 1, 2, 4).split()
    assert [record.id for record in collection.held_out] == lines(7, 8, 9).split()


def test_a_users_own_list_is_kept(data, sbd, capsys):
    (data / "ImageSets/Segmentation/train_aug.txt").write_text("mine")
    assert main(["prepare", str(data), "--sbd", str(sbd)]) == 2
    assert "Move it away" in capsys.readouterr().err
    assert (data / "ImageSets/Segmentation/train_aug.txt").read_text() == "mine"


def test_a_part_of_voc_is_refused(data, sbd, capsys):
    (data / "Annotations/shapes_0004.xml").unlink()
    assert main(["prepare", str(data), "--sbd", str(sbd)]) == 2
    assert "no annotation of shapes_0004" in capsys.readouterr().err


@pytest.fixture
def coco(tmp_path):
    table = dict(category_id=67, iscrowd=0, segmentation=[[0, 0, 8, 0, 8, 8, 0, 8]])
    cup = dict(category_id=47, iscrowd=0, segmentation=[[2, 2, 4, 2, 4, 4, 2, 4], [1, 1, 2, 2]])
    crowd = dict(category_id=1, iscrowd=1, segmentation=dict(size=[12, 16], counts=[180, 12]))
    categories = [
        dict(id=1, name="person"),
        dict(id=67, name="dining table"),
        dict(id=47, name="cup"),
    ]
    root = tmp_path / "coco"
    (root / "annotations").mkdir(parents=True)
    for split, contents in dict(train=[[cup, table], [crowd], [], [cup]], val=[[table]]).items():
        names = [f"COCO_{split}2014_{number:012d}.jpg" for number in range(len(contents))]
        photos(root / f"{split}2014", *names)
        content = dict(
            images=[
                dict(id=n, file_name=name, height=12, width=16) for n, name in enumerate(names)
            ],
            annotations=[
                dict(o, image_id=n) for n, objects in enumerate(contents) for o in objects
            ],
            categories=categories,
        )
        (root / f"annotations/instances_{split}2014.json").write_text(json.dumps(content))
    return root


def test_cocos_folder_gives_tags_and_held_out_images(coco):
    collection = read_collection(coco)
    assert collection.classes == ("background", "person", "cup", "dining table")
    assert [record.tags for record in collection.training] == [(2, 3), (1,), (), (2,)]
    assert [record.id for record in collection.held_out] == ["val2014/COCO_val2014_000000000000"]
    assert not collection.problems and not collection.notes


def test_cocos_true_masks_are_drawn_and_scored_against(coco, tmp_path):
    pytest.importorskip("pycocotools")
    assert main(["prepare", str(coco)]) == 0
    first, second, third, _ = map(read_mask, sorted(coco.glob("SegmentationClass/train2014/*")))
    assert first[3].tolist() == [3, 3, 2, 2, 3, 3, 3, 3] + [0] * 8
    assert second.tolist() == [[0] * 15 + [1]] * 12 and not third.any()
    assert run_dino(coco, tmp_path / "run") == 0
    assert [stages(tmp_path / "run")[name]["images"] for name in ("masks", "validation")] == [4, 1]
