"""Our modules in someone else's MMSegmentation."""

import re
import shutil
import subprocess
import sys

import pytest

from ipm_wsss.engine import runner
from ipm_wsss.engine.config import read_config
from support import ROOT, masks_of, run_dino

SNAPSHOT = """
import logging, os, warnings
import mmseg.datasets, mmseg.models, mmseg.registry, numpy, torch
from mmengine.registry import DefaultScope, Registry
from mmengine.runner import CheckpointLoader
from PIL import Image, ImageFile

def snapshot():
    registries = [r for r in vars(mmseg.registry).values() if isinstance(r, Registry)]
    state = {(r.name, name): module for r in registries for name, module in r.module_dict.items()}
    return state | dict(
        environment=dict(os.environ),
        threads=torch.get_num_threads(),
        random=(torch.get_rng_state().tolist(), numpy.random.get_state()[1].tolist()),
        scope=DefaultScope.get_current_instance(),
        loaders=dict(CheckpointLoader._schemes),
        pillow=(Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES),
        logging=(logging.root.level, list(logging.root.handlers)),
    )

before = snapshot()
import ipm_wsss.register
after = snapshot()
assert [key for key in before if before[key] != after[key]] == []
added = after.keys() - before.keys()
print(*(key[1] for key in added if after[key].__module__.startswith("ipm_wsss")))
"""


def test_a_run_prints_nothing_as_it_loads():
    """MMSegmentation's data sets do, unless `import_modules` is the first to import them."""
    code = "import ipm_wsss.pipeline.run, ipm_wsss.pipeline.predict"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_importing_only_adds_the_names_that_the_docs_list():
    done = subprocess.run([sys.executable, "-c", SNAPSHOT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    table = (ROOT / "docs/deployment.md").read_text().partition("| Kind |")[2].partition("\n\n")[0]
    assert set(done.stdout.splitlines()[-1].split()) == set(re.findall(r"`([A-Z]\w+)`", table))


@pytest.fixture
def snippets(tmp_path):
    """The files that docs/extending.md prints, in a folder beside `configs`."""
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    page = (ROOT / "docs/extending.md").read_text()
    for name, code in re.findall(r"```python\n# (\w+\.py)\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(code)
    return tmp_path


def test_ipm_trains_on_an_mmpretrain_backbone_by_config_alone(snippets, shapes):
    folders = dict(data_root=str(shapes), run_dir=str(snippets / "run"))
    short = folders | {"train_cfg.max_iters": 2, "train_dataloader.batch_size": 2}
    for name in ("my_classifier.py", "my_ipm.py"):
        runner.train(read_config(snippets / name, short))
    weights = dict(load_from=str(snippets / "run/ipm/weights.pth"))
    assert runner.test(read_config(snippets / "my_ipm.py", folders | weights))["images"] == 7


def test_a_users_own_refiner(snippets, shapes, dino_run, monkeypatch):
    monkeypatch.chdir(snippets)
    monkeypatch.setattr(sys, "path", [str(snippets), *sys.path])
    own = [
        "masks.custom_imports.imports=[ipm_wsss.register,my_refiner]",
        "masks.model.refiners.blur.type=BlurRefiner",
    ]
    out, masks = shutil.copytree(dino_run, snippets / "run"), {}
    for refiners, options in (("none", ()), ("blur", own)):
        arguments = ("--refiners", refiners, "--until", "masks")
        assert run_dino(shapes, out, *arguments, options=options) == 0
        masks[refiners] = masks_of(out / "masks")
    assert masks["blur"] != masks["none"]
