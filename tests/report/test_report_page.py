"""`report.html` in Chromium."""

import json

import pytest

from ipm_wsss.report import sample
from ipm_wsss.report.page import report_files
from ipm_wsss.store.run import Run
from support import SCRIPT, run_dino

expect = pytest.importorskip("playwright.sync_api").expect


def show(page, run, place="summary"):
    page.goto(f"{(run / 'report.html').as_uri()}#{place}")
    expect(page.locator("main > *").first).to_be_attached()


def rewrite(run, file=None, **entries):
    if file:
        (run / file).write_text(json.dumps(json.loads((run / file).read_text()) | entries))
    files = report_files(Run(run), (run / "suspects.csv").read_text(encoding="utf-8"))
    (run / "report.html").write_text(files["report.html"], encoding="utf-8")


def test_without_true_masks_names_stay_text_and_nothing_is_fetched(page, awkward_run):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    show(page, awkward_run)
    expect(page.locator(".verdict")).to_contain_text("no true masks")
    assert {*page.locator(".class h3 a").all_inner_texts()} == {SCRIPT, "=1+1"}
    for place in ("summary", "stages", "images"):
        page.locator(f"nav [href='#{place}']").click()
        expect(page.locator(f"nav [href='#{place}']")).to_have_attribute("aria-current", "page")
        text = page.inner_text("main")
        assert "<img src=x>.jpg" in text
        assert not any(word in text for word in ("42ran", "IoU", "IPM"))
    page.get_by_title("=a.jpg").click()
    expect(page.locator("aside")).to_contain_text(SCRIPT)
    assert page.get_by_role("button", name="Brush").count() == 0
    files = {url.partition("#")[0] for url in asked if not url.startswith("data:")}
    assert files == {(awkward_run / "report.html").as_uri()}


def test_with_ipm_it_shows_the_difference_and_its_legend(page, finished_run):
    show(page, finished_run, "stages")
    captions = page.locator(".strip").first.locator("figcaption").all_inner_texts()
    assert captions[0] == "photo" and captions[-2:] == ["masks", "true mask"]
    page.locator(".strip figure", has_text="IPM's difference").first.locator("a").click()
    expect(page.locator(".legend")).to_contain_text("IPM added evidence")
    expect(page.locator(".viewport .layer")).to_be_visible()
    page.get_by_role("button", name="true mask").click()
    expect(page.locator(".legend")).to_contain_text("background")
    assert "IPM" not in page.inner_text(".legend")


def test_it_opens_with_the_verdict_and_the_weakest_class(page, own_run):
    names = Run(own_run).collection.classes[1:]
    judged = {name: dict(verdict="trusted", reason="", advice="") for name in names}
    held_out = dict(tagged=5, found=1, untagged=9, false_alarms=2)
    judged[names[-1]] = dict(verdict="failed", reason="Why.", advice="Do this.", held_out=held_out)
    rewrite(own_run, "metrics.json", classes=judged, mask_trained_weights=["SAM"])
    show(page, own_run)
    headline = f"{len(names) - 1} of {len(names)} classes can be trusted."
    expect(page.locator(".verdict h2")).to_have_text(headline)
    expect(page.locator(".verdict")).to_contain_text("trained on masks (SAM)")
    first = page.locator(".class").first.inner_text()
    assert all(part in first for part in (names[-1], "failed", "Why.", "Do this.", "1 of 5"))


def test_it_lists_every_image_and_says_how_many_it_pictures(page, own_run, monkeypatch):
    monkeypatch.setattr(sample, "_MOST", 3)
    monkeypatch.setattr("ipm_wsss.report.overview._COMPARED", 2)
    rewrite(own_run)
    show(page, own_run, "images")
    expect(page.locator("header")).to_contain_text("pictures 3 of 7 images")
    assert (page.locator(".card").count(), page.locator(".row").count()) == (3, 4)
    page.get_by_role("searchbox").fill("_0005")
    expect(page.locator(".card, .row")).to_have_count(1)
    expect(page.locator(".card, .row")).to_contain_text("shapes_0005")


def test_without_a_background_there_is_no_word_of_one(page, shapes, tmp_path):
    assert run_dino(shapes, tmp_path / "run", "--no-background", "--val", "0.5") == 0
    for place in ("summary", "stages"):
        page.goto("about:blank")
        show(page, tmp_path / "run", place)
        page.locator(".note").evaluate_all("notes => notes.forEach((note) => note.remove())")
        assert "background" not in page.inner_text("main")
    page.locator(".strip figure", has_text="true mask").first.locator("a").click()
    expect(page.locator(".legend")).to_contain_text("not scored")
    assert "background" not in page.inner_text("aside")


def test_it_fits_a_phone(page, finished_run):
    page.set_viewport_size(dict(width=340, height=640))
    for place in ("summary", "images", "stages"):
        page.goto("about:blank")
        show(page, finished_run, place)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_verdict_on_a_single_class_names_it(page, own_run):
    name = Run(own_run).collection.classes[1]
    rewrite(own_run, "metrics.json", classes={name: dict(verdict="unsure")})
    show(page, own_run)
    expect(page.locator(".verdict h2")).to_have_text(f"The masks of {name} need a closer look.")
