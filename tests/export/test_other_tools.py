"""Other tools read our exports with their own code. Each test skips without its tool."""

import json

import numpy as np
import pytest

from drawn import CLASSES, NAMES, SIZE, corrections_in, export, iou, scene, write_run


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in ("YOLO_OFFLINE", "HF_DATASETS_OFFLINE"):
        monkeypatch.setenv(name, "true")
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path))
    return write_run(tmp_path)


def test_pycocotools(run, tmp_path):
    tools = pytest.importorskip("pycocotools.coco")
    assert export(run, "coco", tmp_path / "masks.json") == 0
    coco = tools.COCO(tmp_path / "masks.json")
    assert len(coco.anns) == 3 * len(NAMES)
    for annotation in coco.anns.values():
        number = NAMES.index(coco.imgs[annotation["image_id"]]["file_name"][:-4])
        pixels = scene(number) == annotation["category_id"]
        assert iou(coco.annToMask(annotation) > 0, pixels) > 0.95
        assert annotation["area"] == pixels.sum()


def test_datumaro_reads_coco_and_what_it_gives_back_corrects_only_the_edit(run, tmp_path):
    """CVAT imports and exports through Datumaro."""
    datumaro = pytest.importorskip("datumaro")
    file = tmp_path / "set/annotations/instances_default.json"
    (tmp_path / "set/images/default").mkdir(parents=True)
    assert export(run, "coco", file) == 0
    dataset = datumaro.Dataset.import_from(str(file), "coco_instances")
    assert {item.id for item in dataset} == {*NAMES}
    item = next(item for item in dataset if item.id == "a/0")
    dataset.put(item.wrap(annotations=[each for each in item.annotations if each.label != 1]))
    dataset.export(str(tmp_path / "back"), "coco_instances")
    (back,) = tmp_path.glob("back/annotations/*.json")
    marks = corrections_in(back, run)[0]
    assert [*marks] == ["a/0"] and (marks["a/0"][scene(0) == 2] == 0).all()


def test_label_studio_reads_coco_and_what_it_gives_back_corrects_only_the_edit(run, tmp_path):
    converter = pytest.importorskip("label_studio_sdk.converter")
    from label_studio_sdk.converter.imports.coco import convert_coco_to_ls

    assert export(run, "coco", tmp_path / "masks.json") == 0
    convert_coco_to_ls(str(tmp_path / "masks.json"), str(tasks := tmp_path / "tasks.json"))
    content = json.loads(tasks.read_text())
    for number, task in enumerate(content):
        task["id"] = number
    (annotation,) = content[0]["annotations"]
    annotation["result"] = [
        r for r in annotation["result"] if [CLASSES[2]] not in r["value"].values()
    ]
    tasks.write_text(json.dumps(content))
    config = (tmp_path / "tasks.label_config.xml").read_text()
    converter.Converter(config, str(tmp_path), download_resources=False).convert_to_coco(
        str(tasks), str(tmp_path / "back"), is_dir=False
    )
    marks = corrections_in(tmp_path / "back/result.json", run)[0]
    assert [*marks] == ["a/0"] and (marks["a/0"][scene(0) == 2] == 0).all()


def test_ultralytics(run, tmp_path, monkeypatch):
    data = pytest.importorskip("ultralytics.data")
    monkeypatch.setattr(data.utils, "check_font", lambda *_: None)  # it would download one
    assert export(run, "yolo", tmp_path / "out") == 0
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    described = data.utils.check_det_dataset(str(moved / "data.yaml"), autodownload=False)
    assert tuple(described["names"].values()) == CLASSES[1:]
    for part, count in (("train", 9), ("val", 1)):
        images = data.YOLODataset(described[part], data=described, task="segment", augment=False)
        assert [label["cls"].ravel().tolist() for label in images.labels] == [[0, 1, 2]] * count
        assert images[0]["masks"].unique().tolist() == [0, 1, 2, 3]


def test_hugging_faces_datasets(run, tmp_path):
    datasets = pytest.importorskip("datasets.load")  # our tests/datasets would pass for it
    out = tmp_path / "out"
    assert export(run, "huggingface", out) == 0
    loaded = datasets.load_dataset(str(out), cache_dir=str(tmp_path / "cache"))
    assert loaded.num_rows == dict(train=9, validation=1)
    for row in (*loaded["train"], *loaded["validation"]):
        assert row["image"].size == SIZE[::-1]
        assert (np.array(row["mask"]) == scene(NAMES.index(row["name"][:-4]))).all()
