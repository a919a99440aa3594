import shutil

import pytest
import torch
from mmengine.registry import init_default_scope

import ipm_wsss.register  # noqa: F401
from ipm_wsss.cli.main import main
from ipm_wsss.datasets.shapes import write_shapes
from support import SCRIPT, TINY_IRNET, photos, run_dino

_SLOW_FILES = ("pipeline/*", "paper/*", "engine/test_*tools.py", "test_deployment.py")
_SLOW_FILES += ("models/test_reference.py", "export/test_export.py", "*/test_*_page.py")


def pytest_collection_modifyitems(items):
    for item in items:
        if "finished_run" in item.fixturenames or any(map(item.path.match, _SLOW_FILES)):
            item.add_marker("slow")
    # Files with slow tests go first, so that no process is left alone with one at the end.
    slow = {item.path for item in items if any(map(item.get_closest_marker, ("slow", "network")))}
    items.sort(key=lambda item: item.path not in slow)


@pytest.fixture(autouse=True)
def seeded_and_scoped():
    torch.manual_seed(0)
    init_default_scope("mmseg")


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    """Seven training images, so that two ranks get unequal shares."""
    root = tmp_path_factory.mktemp("shapes") / "my data, {run_dir}"
    write_shapes(root, train=7, val=3, side=64)
    return root


@pytest.fixture
def data(shapes, tmp_path):
    """A copy of the data that a test may change."""
    return shutil.copytree(shapes, tmp_path / "data")


@pytest.fixture(scope="session")
def finished_run(shapes, tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "it's a run"
    arguments = ["--out", str(out), "--recipe", "irnet-ipm", "--cfg-options", *TINY_IRNET]
    assert main(["run", str(shapes), *arguments]) == 0
    return out


@pytest.fixture(scope="session")
def dino_run(shapes, tmp_path_factory):
    out = tmp_path_factory.mktemp("dino") / "it's a run"
    assert run_dino(shapes, out) == 0
    return out


@pytest.fixture(scope="session")
def run_without_background(dino_run, shapes, tmp_path_factory):
    """Its segmenter must find classes, whereas `dino_run`'s few steps may teach it to find none."""
    out = shutil.copytree(dino_run, tmp_path_factory.mktemp("no_background") / "run")
    assert run_dino(shapes, out, "--no-background", options=["model.test_cfg.least_peak=0"]) == 0
    return out


@pytest.fixture(scope="session")
def awkward_run(tmp_path_factory):
    """Without true masks. Its names look like markup and formulas."""
    folder = photos(tmp_path_factory.mktemp("awkward") / "photos", "=a.jpg", "<img src=x>.jpg")
    rows = f"=a.jpg,{SCRIPT}\n<img src=x>.jpg,=1+1\n"
    (folder / "tags.csv").write_text(f"image,tags\n{rows}")
    assert run_dino(folder, folder.parent / "run", "--tags", folder / "tags.csv") == 0
    return folder.parent / "run"


@pytest.fixture
def own_run(dino_run, tmp_path):
    """A copy of the finished run that a test may change."""
    return shutil.copytree(dino_run, tmp_path / "moved")


@pytest.fixture(scope="module")
def chromium():
    driver = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    driver.expect.set_options(timeout=120_000)  # only a failing test waits this long
    with driver.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(chromium):
    """A browser's tab. An error in a script fails the test."""
    errors = []
    with chromium.new_context() as context:
        context.set_default_timeout(120_000)
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert errors == []
