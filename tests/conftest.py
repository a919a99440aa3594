import shutil

import pytest
import torch
from mmengine.registry import init_default_scope

import ipm_wsss.register  # noqa: F401
from ipm_wsss.cli.main import main
from ipm_wsss.datasets.shapes import write_shapes
from support import TINY_IRNET, run_dino


@pytest.fixture(autouse=True)
def seeded_and_scoped():
    torch.manual_seed(0)
    init_default_scope("mmseg")


@pytest.fixture
def loader_workers(monkeypatch):
    """As on a machine with many cores."""
    monkeypatch.setattr("ipm_wsss.engine.runner.THREADS_PER_WORKER", 1)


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
    assert run_dino(shapes, out, "--no-background") == 0
    return out


@pytest.fixture
def own_run(dino_run, tmp_path):
    """A copy of the finished run that a test may change."""
    return shutil.copytree(dino_run, tmp_path / "moved")
