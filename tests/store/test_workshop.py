from itertools import count

import pytest

from ipm_wsss.errors import InputError
from ipm_wsss.store.run import Run
from ipm_wsss.store.shelf import Made
from ipm_wsss.store.workshop import Workshop
from support import contents, killed_after

STAGES = ["first", "second"]


def make(path, version, shelf="unfinished"):
    with Workshop(path) as shop:
        shop.begin({})
        place = getattr(shop, shelf)
        for stage in STAGES:
            place.begin(stage, Made(version, keys={"a.bin": version}), ())
            place.folder(stage).mkdir(exist_ok=True)
            (place.folder(stage) / "a.bin").write_text(version)
            place.finish(stage, 1)
        shop.publish({"classes.txt": version}, STAGES if shelf == "unfinished" else ())


def test_a_kill_at_any_step_leaves_all_of_one_result(tmp_path):
    seen = set()
    for steps in count():
        path, finished = tmp_path / str(steps), False
        make(path, "oldest", "current")
        make(path, "old")
        for folder in ("first", "replaced/first"):
            (path / folder / "mine").write_text(folder)
        with killed_after(steps):
            make(path, "new")
            finished = True
        files = contents(Run(path).path)
        (version,) = {files[name] for name in ("first/a.bin", "second/a.bin", "classes.txt")}
        assert files["first/mine"] == b"first" and b"replaced/first" in files.values()
        assert version == b"old" or files["replaced/second/a.bin"] == b"old"
        with Workshop(path) as shop:
            assert shop.current.intact("first", {"a.bin": version.decode()}) == {"a.bin"}
        seen.add(version)
        if finished:
            break
    assert seen == {b"old", b"new"}


def test_a_file_of_ours_that_was_changed_is_never_deleted(tmp_path):
    make(tmp_path, "1", "current")
    (tmp_path / "first/a.bin").write_text("mine")
    for version in "234":
        make(tmp_path, version)
    assert contents(tmp_path / "set_aside") == {"first/a.bin": b"mine"}


def test_a_journal_cannot_reach_outside_its_run(tmp_path):
    make(tmp_path / "run", "1", "current")
    (tmp_path / "run/.journal.json").write_text('[["classes.txt", "../taken", true]]')
    with pytest.raises(InputError, match="damaged"):
        Run(tmp_path / "run")
    assert not (tmp_path / "taken").exists()
