from pathlib import Path

import pytest

from ipm_wsss.cli.main import main
from ipm_wsss.datasets.check import advice
from ipm_wsss.structures import Collection, Record
from support import photos


def notes(classes, *tags):
    records = [Record(str(number), Path(), own) for number, own in enumerate(tags)]
    return " ".join(advice(Collection(Path(), ("background", *classes), records, [])))


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("dog", "dogs", True),
        ("tv monitor", "tv_monitor", True),
        ("person", "perosn", True),
        ("bicycle", "bicyle", True),
        ("cat", "car", False),
        ("defect_11", "defect_12", False),
    ],
)
def test_near_duplicate_tags(one, other, alike):
    assert ("look alike" in notes((one, other), (1,), (2,))) == alike


def test_a_tag_on_every_image_is_pointed_out():
    assert "Every image has the tag dog" in notes(["dog"], (1,), (1,), (1,))
    assert notes(["dog"], (1,), (1,), (1,), ()) == ""


def test_all_problems_come_at_once(tmp_path, capsys):
    photos(tmp_path, "cut.jpg", "cut2.png", "fine.jpg", "no row.jpg")
    for name in ("cut.jpg", "cut2.png"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-60])
    (tmp_path / "empty.jpg").touch()
    rows = "cut,dog\ncut2,dog\nfine,dogs\nempty,dog\ngone.jpg,dog\n"
    (tmp_path / "tags.csv").write_text(f"image,tags\n{rows}")
    assert main(["check", str(tmp_path), "--tags", str(tmp_path / "tags.csv")]) == 2
    error = capsys.readouterr().err
    for part in ("4 problems", "cut.jpg", "cut2.png", "empty.jpg", "gone.jpg", "no row", "'dogs'"):
        assert part in error


def test_check_shows_how_it_read_the_table(tmp_path, capsys):
    photos(tmp_path, "a.jpg", "b.jpg", "c.jpg")
    rows = "a.jpg;dog|sofa;train;Bern\nb.jpg;;train;Rome\nc.jpg;dog;val;Oslo\n"
    (tmp_path / "tags.csv").write_text(f"Bild;labels;split;town\n{rows}")
    assert main(["check", str(tmp_path), "--tags", str(tmp_path / "tags.csv")]) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines()[:9] == [
        "Table: columns separated by semicolons, with the header on line 1",
        "Images: 'Bild'",
        "Tags: 'labels', separated by '|'",
        "Split: 'split'",
        "",
        "  'a.jpg': 'dog', 'sofa'",
        "  'b.jpg': no tag",
        "",
        "2 images, 1 without a tag, and 1 more held out",
    ]
    assert "left out: 'town'" in printed.err
