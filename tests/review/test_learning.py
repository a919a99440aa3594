import sys
import time

import pytest

from ipm_wsss.errors import InputError
from ipm_wsss.pipeline.again import recalled
from ipm_wsss.pipeline.run import run
from ipm_wsss.pipeline.work import Worker
from ipm_wsss.review.learning import Learning, progress_in
from ipm_wsss.store.masks import read_mask
from ipm_wsss.store.run import MASKS, Run
from reviewing import IMAGE, OTHER, marks
from support import contents, skipped


@pytest.fixture
def learn(own_run, monkeypatch):
    """What the learner's process does, in this one."""
    monkeypatch.chdir(own_run)  # and back, wherever `recalled` goes

    def learn():
        data, choices, arguments = recalled(own_run)
        return run(data, own_run, choices, until=MASKS, **arguments)

    return learn


def test_it_repeats_the_settings_that_held_for_one_command(learn, capsys):
    assert list(learn()["stages"]) == skipped(capsys)


def test_mended_tags_win_over_the_table_which_stays_as_it_is(tab, learn, shapes):
    before = contents(shapes)
    tags = next(r.tags for r in Run(tab.run).collection.training if r.id == IMAGE)
    for tag in tags:
        tab.edit("tag", value=tag, present=False)
    learn()
    assert not read_mask(tab.run / f"masks/{IMAGE}.png").any()
    tab.get("status")
    edits = tab.get("edits").json
    assert (len(edits["mended"]), edits["unlearnt"]) == (1, 0)
    assert tab.edit("tag", value=tags[0], present=True)["edits"]["unlearnt"] == 1
    assert contents(shapes) == before


def test_edits_made_while_a_run_works_wait_for_the_next(tab, learn, monkeypatch):
    tab.dab(5, 5, value=1)
    undone, do = tab.dab(5, 5, image=OTHER), Worker.do

    def edit_meanwhile(worker, job, *arguments):
        if job.stage.name == MASKS:
            tab.edit("undo", OTHER, step=undone)
        do(worker, job, *arguments)
        if job.stage.name == MASKS:
            tab.dab(40, 40, value=2)

    with monkeypatch.context() as patch:
        patch.setattr(Worker, "do", edit_meanwhile)
        learn()
    tab.get("status")
    assert (marks(tab.run)[5, 5], marks(tab.run)[40, 40]) == (1, 2)
    assert tab.get("edits").json["unlearnt"] == 2
    learn()
    tab.get("status")
    mask = read_mask(tab.run / f"masks/{IMAGE}.png")
    assert (mask[5, 5], mask[40, 40], tab.get("edits").json["unlearnt"]) == (1, 2, 0)


def test_it_does_not_guess_the_settings_of_an_earlier_release(own_run):
    (own_run / "last_run.json").unlink()
    with pytest.raises(InputError, match="Give its `run` command yourself"):
        recalled(own_run)


def learning_with(code, folder, monkeypatch):
    """A started one, whose process runs `code` in place of a run."""
    program = f"import sys, time; input(); log = open(sys.argv[2], 'a'); {code}"
    monkeypatch.setattr("ipm_wsss.review.learning._LEARNER", (sys.executable, "-c", program))
    learning = Learning(folder)
    learning.start()
    return learning


def test_a_failure_is_told_in_the_runs_words(tmp_path, monkeypatch):
    code = "print('7 images\\nerror: Another run is working.', file=log); sys.exit(2)"
    learning = learning_with(code, tmp_path, monkeypatch)
    while learning.status()["state"] == "running":
        time.sleep(0.01)
    assert learning.status() == dict(state="failed", message="Another run is working.")


def test_one_learns_at_a_time_and_can_be_stopped(tmp_path, monkeypatch):
    learning = learning_with("time.sleep(600)", tmp_path, monkeypatch)
    with pytest.raises(InputError, match="learning already"):
        learning.start()
    learning.stop()
    assert learning.status() == dict(state="stopped")


@pytest.mark.parametrize(
    ("said", "stage", "share"),
    [
        ("7 images, 3 classes\n", "checking the inputs", 0),
        ("[1/4] features: already done\n\r[2/4] any name:  50%|█| 1/2", "any name", 0.375),
        ("\r[4/4] masks: 100%|█| 2/2\n", "the report", 1),
    ],
)
def test_progress_is_read_from_what_the_run_says(said, stage, share):
    assert progress_in(said) == dict(stage=stage, share=share)
