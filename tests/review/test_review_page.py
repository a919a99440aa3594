"""The review in Chromium."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from ipm_wsss.report.results import key_of
from ipm_wsss.store.masks import read_mask
from ipm_wsss.store.run import Run
from reviewing import IMAGE, marks, mends, served
from support import SCRIPT, contents

expect = pytest.importorskip("playwright.sync_api").expect


@contextmanager
def killed_afterwards(run):
    """The address of the real command."""
    program = "import sys; from ipm_wsss.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "review", run]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[1]
        finally:
            process.kill()


def open_image(page, address):
    page.goto(f"{address}#images?open={key_of(IMAGE)}")
    expect(page.locator(".viewport .layer")).to_be_visible()


def saved(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(".saved")).to_have_text("Saved")


def test_correct_learn_restart_and_find_the_edit(page, own_run, shapes):
    before = contents(shapes)
    tag = next(r for r in Run(own_run).collection.training if r.id == IMAGE).tags[0]
    with killed_afterwards(own_run) as first:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", first)
        open_image(page, first)
        box = page.locator(".viewport .layer").bounding_box()
        for tool, row in (("Brush", 8), ("Erase", 40)):
            page.get_by_role("button", name=tool).click()
            y = box["y"] + (row + 0.5) * box["width"] / 64
            page.mouse.move(box["x"] + 0.1 * box["width"], y)
            page.mouse.down()
            page.mouse.move(box["x"] + 0.9 * box["width"], y, steps=3)
            page.mouse.up()
        expect(page.get_by_text("1 edited image to learn from")).to_be_visible()
        page.get_by_role("button", name="Learn").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.locator(".notice")).to_contain_text("Learning is done")
        expect(page.locator(".learn [role=status]")).to_be_empty()
    expect(page.locator(".notice")).to_contain_text("The review has stopped")

    mask = read_mask(own_run / f"masks/{IMAGE}.png")
    assert (mask[8, 7:57] == tag).all() and not mask[40, 7:57].any()
    with killed_afterwards(own_run) as second:
        assert second[-33:] != first[-33:]
        page.goto(f"{second}#images?show=edited")
        expect(page.locator(".card")).to_have_count(1)
        page.get_by_title(IMAGE).click()
        expect(page.locator(".legend")).to_contain_text("your marks")
    assert contents(shapes) == before


def test_it_works_by_keyboard_and_a_second_tab_follows(page, own_run):
    collection = Run(own_run).collection
    tags = next(r for r in collection.training if r.id == IMAGE).tags
    absent = max({*range(1, len(collection.classes))} - {*tags})
    name = collection.classes[absent]
    with served(own_run) as address:
        second = page.context.new_page()
        second.goto(f"{address}#images")
        open_image(page, address)
        page.keyboard.press("t")
        page.keyboard.type(name)
        saved(page, "Enter")
        assert mends(own_run) == {IMAGE: {name: True}}
        expect(page.get_by_title(f"Paint {name}")).to_have_attribute("aria-pressed", "true")

        saved(page, "b", "Shift+ArrowRight", "Enter")
        dabbed = marks(own_run)
        assert dabbed[len(dabbed) // 2, 33] == absent
        expect(second.locator(f"[data-key='{key_of(IMAGE)}']")).to_contain_text("corrected")
        saved(page, "Control+z")
        assert contents(own_run / "corrections") == {}
        saved(page, "Control+y")
        assert (marks(own_run) == dabbed).all()

        page.keyboard.press("z")
        expect(page.get_by_title("Full size")).to_have_text("100%")
        page.keyboard.press("m")
        expect(page.locator(".viewport .layer")).to_be_hidden()
        saved(page, "m", "a")
        assert (marks(own_run) != 255).all()
        page.keyboard.press("Escape")
        expect(page.locator(".viewer")).to_be_hidden()


def test_names_stay_text(page, awkward_run):
    with served(awkward_run) as address:
        page.goto(f"{address}#images")
        page.get_by_title("=a.jpg").click()
        expect(page.locator(".tools .joined")).to_contain_text(SCRIPT)
        assert page.locator("img[src=x], main script, aside script").count() == 0
