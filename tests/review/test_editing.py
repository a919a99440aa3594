import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ipm_wsss.errors import InputError
from ipm_wsss.review import outline
from ipm_wsss.store.masks import read_mask, write_mask
from ipm_wsss.store.run import locked
from reviewing import IMAGE, Tab, marks, mends
from support import Killed, contents, killed_after, paint


def test_a_stroke_marks_only_what_it_covers(tab):
    tab.edit("stroke", value=2, radius=0.5, points=[(3.5, 7.5), (9.5, 7.5)])
    tab.dab(5.5, 7.5, value=0, radius=0.5)
    tab.dab(8.5, 7.5, value=255, radius=0.5)
    expected = np.full(tab.about()["size"][::-1], 255)
    expected[7, 3:10] = [2, 2, 0, 2, 2, 255, 2]
    assert np.array_equal(marks(tab.run), expected)


def test_undoing_spares_what_another_tab_painted_since(tab):
    first = tab.dab(20, 20, value=1, radius=9)
    Tab(tab.run, tab.desk).dab(20, 20, value=2)
    undoing = tab.edit("undo", step=first)["step"]
    assert np.unique(marks(tab.run)).tolist() == [2, 255]
    tab.edit("undo", step=undoing)
    assert (marks(tab.run)[20, 20], marks(tab.run)[20, 26]) == (2, 1)


def test_tabs_and_reviews_that_paint_at_once_lose_nothing(tab):
    tabs = [tab, Tab(tab.run, tab.desk), Tab(tab.run), Tab(tab.run)]
    with ThreadPoolExecutor(len(tabs)) as pool:
        list(pool.map(lambda y: [tabs[y].dab(x, y, radius=0.5) for x in range(8)], range(4)))
    assert (marks(tab.run)[:4, :8] == 1).all()


def test_a_kill_while_saving_leaves_the_earlier_edits(tab):
    tab.dab(5, 5)
    before = marks(tab.run)
    with killed_after(0), pytest.raises(Killed):
        tab.dab(30, 30)
    assert np.array_equal(marks(tab.run), before)
    assert Tab(tab.run).about()["marked"] == "some"


def test_a_correction_without_marks_goes_once_no_run_can_be_reading_it(tab):
    step = tab.dab(5, 5)
    with locked(tab.run):
        assert tab.edit("undo", step=step)["edits"]["corrections"] == {}
        assert (marks(tab.run) == 255).all()
    tab.get("status")
    assert contents(tab.run / "corrections") == {}


def test_removed_marks_are_set_aside(tab):
    tab.dab(5, 5)
    before = contents(tab.run / "corrections")
    tab.edit("clear")
    assert contents(tab.run / "corrections") == {}
    assert contents(tab.run / "set_aside/corrections") == before


def test_accepting_keeps_the_mask_that_was_seen_with_its_marks(tab):
    file = tab.run / f"masks/{IMAGE}.png"
    seen, expected = tab.about()["version"], read_mask(file)
    write_mask(file, expected)  # as a run would
    assert "made anew" in tab.send("accept", version=seen).text
    tab.dab(0, 0, value=2, radius=0.5)
    tab.edit("accept", version=tab.about()["version"])
    expected[0, 0] = 2
    assert np.array_equal(marks(tab.run), expected)
    assert tab.about()["marked"] == "all"


def test_a_mask_that_another_program_edited_is_not_painted_over(tab):
    paint(tab.run / f"masks/{IMAGE}.png", 2)
    assert "Press Learn first" in tab.send("click", value=1, point=(5, 5)).text
    assert not (tab.run / "corrections").exists()


def test_only_what_differs_from_the_table_is_kept_as_a_mend(tab):
    collection = tab.desk.sheet.results.collection
    tag = next(record for record in collection.training if record.id == IMAGE).tags[0]
    answer = tab.edit("tag", value=tag, present=False)
    assert mends(tab.run) == {IMAGE: {collection.classes[tag]: False}}
    assert answer["edits"]["unlearnt"] == 1
    assert tab.edit("undo", step=answer["step"])["edits"]["unlearnt"] == 0
    assert mends(tab.run) == {}


def test_without_a_background_nothing_paints_or_shows_zero(own_run):
    listing = own_run / "ipm-wsss-images.json"
    listing.write_text(json.dumps(json.loads(listing.read_text()) | dict(has_background=False)))
    write_mask(own_run / f"masks/{IMAGE}.png", np.eye(64, dtype=np.uint8))
    tab = Tab(own_run)
    assert tab.send("stroke", value=0, radius=2, points=[(5, 5)]).status_code == 409
    assert tab.about()["values"] == [1, 255]


def test_without_sam_a_click_marks_a_dot(tab):
    tab.edit("click", value=2, point=(10, 30))
    assert marks(tab.run)[30, 10] == 2 and (marks(tab.run) == 2).sum() < 20


def test_with_sam_a_click_marks_its_outline(tab, monkeypatch):
    pytest.importorskip("transformers")
    from ipm_wsss.models.sam import Sam

    sam, photo = Sam(weights=None, side=64), tab.desk.sheet.results.collection.training[1]
    monkeypatch.setattr(outline, "has_sam", lambda: True)
    monkeypatch.setattr(outline, "load_sam", lambda: sam)
    tab.edit("click", photo.id, value=2, point=(10, 30))
    region = outline.object_at(photo.image, tuple(tab.about(photo.id)["size"]), (10, 30))
    assert region.sum() > 20 and np.array_equal(marks(tab.run, photo.id) == 2, region)


def test_a_click_says_why_sam_did_not_work(tab, monkeypatch):
    def offline():
        raise InputError("Cannot download it.")

    monkeypatch.setattr(outline, "has_sam", lambda: True)
    monkeypatch.setattr(outline, "load_sam", offline)
    assert "Cannot download it." in tab.edit("click", value=2, point=(10, 30))["notice"]
    assert marks(tab.run)[30, 10] == 2
