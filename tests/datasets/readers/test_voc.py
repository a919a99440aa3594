import pytest

from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.datasets.readers.voc import VOC_CLASSES
from ipm_wsss.errors import InputError
from support import photos, shared, tags_in

TRAIN = "ImageSets/Segmentation/train.txt"


def tag(data, number, *names, extra=""):
    objects = "".join(f"<object><name>{name}</name>{extra}</object>" for name in names)
    path = data / f"Annotations/shapes_{number:04d}.xml"
    path.write_text(f"<annotation>{objects}</annotation>", encoding="utf-8")


def tags(data):
    tags_in(data)
    return {record.id: record.tags for record in read_collection(data).training}


def test_voc_mini():
    folder = read_collection(shared("data/voc-mini"))
    records = folder.training
    assert (len(records), len(folder.held_out)) == (1511, 161)
    assert sum(len(record.tags) for record in records) > len(records) and not folder.problems


def test_voc_names_keep_voc_numbers_and_parts_are_no_classes(data):
    (data / "classes.txt").unlink()
    (data / TRAIN).write_text("shapes_0000\nshapes_0001\n")
    tag(data, 0, " Person\n", "dog", "dog", extra="<part><name>head</name></part>")
    tag(data, 1)
    assert read_collection(data).classes == VOC_CLASSES
    assert tags(data) == {"shapes_0000": (12, 15), "shapes_0001": ()}


def test_other_names_are_sorted(data):
    (data / "classes.txt").unlink()
    (data / TRAIN).write_text("shapes_0000\n")
    tag(data, 0, "Zèbre", "dog", "defect 3")
    assert read_collection(data).classes == ("background", "defect 3", "dog", "Zèbre")


def test_train_aug_comes_before_train(data):
    (data / TRAIN).with_name("train_aug.txt").write_text("shapes_0002\n")
    tag(data, 2, "disc")
    assert list(tags(data)) == ["shapes_0002"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffshapes_0000\r\n\r\n shapes_0001 \r\n",
        "shapes_0000.jpg\nshapes_0001.JPG\nshapes_0000",
        "/JPEGImages/shapes_0000.jpg /Masks/shapes_0000.png\nJPEGImages\\shapes_0001.jpg",
    ],
)
def test_lists_as_people_save_them(data, text):
    (data / TRAIN).write_bytes(text.encode())
    assert list(tags(data)) == ["shapes_0000", "shapes_0001"]


def test_held_out_images_are_never_trained_on_and_need_no_tags(data):
    (data / TRAIN).with_name("val.txt").write_text("shapes_0000\nshapes_0008\n")
    (data / "Annotations/shapes_0008.xml").unlink()
    assert [(r.id, r.tags) for r in read_collection(data).held_out] == [("shapes_0008", ())]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (TRAIN, "", "lists no images"),
        (TRAIN, "../../outside", "has no image '../../outside'"),
        (TRAIN, "shapes_0000 -1", "has no image 'shapes_0000 -1'"),
        ("Annotations/shapes_0001.xml", "<annotation>", "Cannot read the tags.*shapes_0001"),
        ("Annotations/shapes_0001.xml", "<html/>", "not a VOC annotation"),
        ("Annotations/shapes_0001.xml", "<annotation><object/></annotation>", "without a <name>"),
        ("classes.txt", "disc\nsquare\n", "the tag 'triangle'"),
        ("classes.txt", "disc\n\nsquare\ntriangle", "empty line"),
        ("classes.txt", "disc\nsquare\ntriangle\nDisc", "more than one mask value to: disc"),
        ("classes.txt", "\n".join(map(str, range(255))), "255 classes"),
        ("JPEGImages/shapes_0001.png", "", "could be shapes_0001.jpg, shapes_0001.png"),
    ],
)
def test_bad_input_names_its_cause(data, file, content, message):
    (data / file).write_text(content)
    with pytest.raises(InputError, match=message):
        tags(data)


def test_without_lists_every_image_is_trained_on(data):
    for path in (data / TRAIN).parent.iterdir():
        path.unlink()
    assert len(tags(data)) == 10


def test_xml_files_beside_the_images(tmp_path):
    photos(tmp_path, "a.jpg", "b.jpg")
    person = "<object><name>person</name><part><name>hand</name></part></object>"
    (tmp_path / "a.xml").write_text(f"<annotation>{person}</annotation>")
    assert tags_in(tmp_path, tmp_path) == {"a.jpg": ["person"]}
    assert "b.jpg" in read_collection(tmp_path, tmp_path).notes[0]


@pytest.fixture
def class_lists(tmp_path):
    def write(**lists):
        photos(tmp_path / "JPEGImages", "a.jpg", "b 1.jpg")
        (tmp_path / "ImageSets/Main").mkdir(parents=True)
        for name, text in lists.items():
            (tmp_path / f"ImageSets/Main/{name}.txt").write_text(text)
        return tmp_path

    return write


def test_tags_in_the_class_lists_join_those_in_xml(class_lists):
    root = class_lists(
        train_aug="a\nb 1\n",
        tea_cup_train_aug="a -1\nb 1  1\ngone  1\n",
        plate_train_aug="a  1\nb 1 -1\n",
    )
    assert tags_in(root) == {"a.jpg": ["plate"], "b 1.jpg": ["tea_cup"]}
    (root / "Annotations").mkdir()
    fork = "<annotation><object><name>fork</name></object></annotation>"
    (root / "Annotations/a.xml").write_text(fork)
    assert tags_in(root)["a.jpg"] == ["fork", "plate"]


def test_a_0_beside_minus_1_needs_the_xml_file(class_lists):
    with pytest.raises(InputError, match=r"a\.jpg has a 0 for cup"):
        tags_in(class_lists(cup_train="a  0\nb 1 -1\n", plate_train="a 1\nb 1 1\n"))


def test_images_in_no_list_are_named(data):
    (data / TRAIN).write_text("shapes_0000\nshapes_0001\nshapes_0002\nshapes_0003\nshapes_0004\n")
    assert "shapes_0005.jpg, shapes_0006.jpg" in read_collection(data).notes[0]
