"""Run folders that the release of format 1 wrote, which the tests take from git's history."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from ipm_wsss.cli.main import main
from support import (
    ROOT,
    TINY_DINO,
    TINY_IRNET,
    contents,
    masks_of,
    paint,
    run_dino,
    skipped,
    stages,
)

RELEASE = "ee37575"

_MAKE_RUNS = f"""
import shutil
from ipm_wsss.cli.main import main
from ipm_wsss.datasets.shapes import write_shapes
from pathlib import Path

write_shapes(Path("data"), train=7, val=3, side=64)
dino, irnet = ["--cfg-options", *{TINY_DINO}], ["--cfg-options", *{TINY_IRNET}]
Path("tags.csv").write_text("image,tags\\nshapes_0000,dog\\nshapes_0001,cat\\nshapes_0002,\\n")
for words in (
    ["run", "data", "--out", "dino", *dino],
    ["run", "data", "--out", "irnet", "--recipe", "irnet-ipm", *irnet],
    ["run", "data/JPEGImages", "--tags", "tags.csv", "--out", "table", "--until", "masks", *dino],
    ["predict", "dino", "data/JPEGImages", "--out", "predicted"],
    ["export", "dino", "--format", "mmseg", "--out", "exported"],
):
    assert main(words) == 0
"""


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    archive = shutil.which("git") and subprocess.run(
        ["git", "archive", RELEASE, "projects", "configs"], cwd=ROOT, capture_output=True
    )
    if not archive or archive.returncode:
        pytest.skip("needs the history of the checkout")
    folder = tmp_path_factory.mktemp("format 1")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    (folder / "configs").rename(folder / "projects/ipm_wsss/configs")
    environment = dict(os.environ, PYTHONPATH=str(folder / "projects"))
    subprocess.run([sys.executable, "-c", _MAKE_RUNS], cwd=folder, env=environment, check=True)
    assert json.loads((folder / "dino/run.json").read_text())["ipm_wsss_run_format"] == 1
    return folder


def test_it_predicts_and_exports_unchanged(old, tmp_path):
    before, out = contents(old / "dino"), shutil.copytree(old / "predicted", tmp_path / "predicted")
    assert (
        main(["predict", str(old / "dino"), str(old / "data/JPEGImages"), "--out", str(out)]) == 0
    )
    for table in ("predictions.csv", ".predictions.jsonl", ".lock"):
        (out / table).unlink()
    assert masks_of(out) == masks_of(old / "predicted")
    for kind in ("mmseg", "coco"):
        assert (
            main(["export", str(old / "dino"), "--format", kind, "--out", str(tmp_path / kind)])
            == 0
        )
    assert contents(tmp_path / "mmseg/dataset") == contents(old / "exported/dataset")
    after = contents(old / "dino")
    assert {n: c for n, c in after.items() if not n.startswith("records/outlines/")} == before


def test_one_of_the_earlier_dino_recipe_keeps_its_results_beside_the_new(old, tmp_path, capsys):
    run = shutil.copytree(old / "dino", tmp_path / "run")
    assert run_dino(old / "data", run) == 0
    assert "masks, because the photos, the tags or its settings changed" in capsys.readouterr().err
    assert contents(run / "replaced/masks") == contents(old / "dino/masks")
    assert contents(old / "dino/segmenter").items() <= contents(run / "replaced/segmenter").items()


def test_a_finished_one_stays_finished(old, tmp_path, capsys):
    name, options = "irnet", TINY_IRNET
    run = shutil.copytree(old / name, tmp_path / "run")
    for until in (["--until", "masks"], []):  # without --recipe, which it remembers
        capsys.readouterr()
        assert (
            main(["run", str(old / "data"), "--out", str(run), *until, "--cfg-options", *options])
            == 0
        )
        assert skipped(capsys) == list(stages(run))
    assert stages(old / name).items() <= stages(run).items()
    assert contents(run / "masks") == contents(old / name / "masks")


def test_an_interrupted_one_goes_on(old, tmp_path, capsys):
    run = shutil.copytree(old / "irnet", tmp_path / "run")
    manifest = json.loads((run / "run.json").read_text())
    manifest["stages"]["masks"]["done"] = False
    for stage in ("segmenter", "validation"):
        del manifest["stages"][stage]
        shutil.rmtree(run / stage)
    (run / "run.json").write_text(json.dumps(manifest))
    (run / "masks/shapes_0006.png").unlink()
    assert main(["run", str(old / "data"), "--out", str(run), "--cfg-options", *TINY_IRNET]) == 0
    assert "masks for 1 of 7 images, because it was interrupted" in capsys.readouterr().err
    assert masks_of(run / "masks") == masks_of(old / "irnet/masks")
    assert stages(run)["validation"]["images"] == 3


def test_it_keeps_its_edits_its_table_and_its_classes(old, tmp_path):
    run = shutil.copytree(old / "table", tmp_path / "run")
    edits = {name: paint(run / f"masks/{name}.png", 2) for name in ("shapes_0001", "shapes_0002")}
    shutil.copy(run / "seeds/shapes_0000.npz", run / "seeds/mine.npz")
    (run / "suspects.csv").write_text("mine")
    (run / "masks/notes.txt").write_text("mine")
    with (old / "tags.csv").open("a") as table:
        table.write("shapes_0003,bus\n")
    assert run_dino(old / "data/JPEGImages", run) == 0
    assert masks_of(run / "corrections") == edits and (run / "seeds/mine.npz").exists()
    assert (run / "masks/notes.txt").read_text() == "mine"
    assert (run / "classes.txt").read_text().split() == ["background", "cat", "dog", "bus"]
    assert contents(run / "set_aside") == {"suspects.csv": b"mine"}


def test_it_opens_in_a_review_and_the_next_run_takes_the_edit(old, tmp_path):
    from reviewing import IMAGE, Tab  # it skips the test if there is no server library

    out = shutil.copytree(old / "dino", tmp_path / "run")
    tab = Tab(out)
    assert tab.get("").status_code == 200
    tab.dab(0, 0, value=2)
    tab.desk.close()
    assert tab.about()["marked"] == "some"
    assert run_dino(old / "data", out, "--until", "masks") == 0
    assert masks_of(out / "masks")[IMAGE][0][0] == 2
