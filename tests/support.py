"""Helpers that several test files use."""

import json
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ipm_wsss.cli.main import main
from ipm_wsss.datasets.check import check_images
from ipm_wsss.datasets.readers import read_collection
from ipm_wsss.engine.config import read_config
from ipm_wsss.store.masks import read_mask
from ipm_wsss.store.weights import read_checkpoint

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

SCRIPT = "<script>document.write(6*7+'ran')</script>"

two_ranks = pytest.mark.skipif(
    torch.cuda.device_count() == 1, reason="needs two GPUs or none; empty CUDA_VISIBLE_DEVICES"
)

# Random, very narrow networks: quick, and no download.
TINY_BACKBONE = {"depth": 18, "width": 8, "weights": None}
TINY_IRNET = [
    "model.backbone.depth=18",
    "model.backbone.weights=None",
    "model.backbone.frozen_stages=-1",
    "train_cfg.max_iters=4",
    "train_dataloader.batch_size=3",
    *(f"{stage}.model.backbone.width=8" for stage in ("classifier", "edges", "segmenter")),
    "segmenter.model.decode_head.in_channels=64",
    "classifier.optim_wrapper.optimizer.lr=0.001",
]
TINY_DINO = [
    "model.backbone.size=(64,1,64,False)",
    "model.backbone.weights=None",
    "model.backbone.patches=24",
    "train_cfg.max_iters=4",
    "train_dataloader.batch_size=3",
]


def tiny(recipe, schedule="short"):
    """Options that shrink every network of a recipe on a ResNet."""
    learners = {"irnet": ["edges"], "seam": ["affinity"], "eps": []}[recipe.removesuffix("-ipm")]
    wide = schedule == "paper" and not recipe.startswith("irnet")
    own = ["width=8"] if wide else ["width=8", "depth=18", "frozen_stages=-1"]
    return [
        "model.backbone.weights=None",
        "train_cfg.max_iters=2",
        "train_dataloader.batch_size=2",
        *(f"{stage}.model.backbone.{each}" for stage in ("classifier", *learners) for each in own),
        "classifier.optim_wrapper.optimizer.lr=0.001",
        "features.model.backbone.size=(64,1,64,False)",
        "features.model.backbone.patches=24",
        "segmenter.model.backbone.depth=18",
        "segmenter.model.backbone.width=8",
        "segmenter.model.decode_head.in_channels=64",
    ]


def by_hand_options(name):
    """Options that shrink one config of the short schedule, or the dino segmenter's."""
    chosen = ["default_hooks.logger.interval=1"]
    if name.startswith("dino"):
        return chosen + TINY_DINO
    network = "model.refiners.walk.network" if "walk" in name else "model"
    if "confident" not in name:
        narrow = ("depth=18", "width=8", "weights=None", "frozen_stages=-1")
        chosen += [f"{network}.backbone.{setting}" for setting in narrow]
        chosen.append(f"{network}.precision=float32")
    if "confident" not in name and "walk" not in name:
        chosen += ["train_cfg.max_iters=3", "train_dataloader.batch_size=3"]
        chosen.append("optim_wrapper.optimizer.lr=1e-4")
    return chosen + ["model.decode_head.in_channels=64"] * name.startswith("deeplab")


def run_dino(data, out, *arguments, options=()):
    words = [str(word) for word in (data, "--out", out, *arguments)]
    return main(["run", *words, "--cfg-options", *TINY_DINO, *options])


def with_loader_workers(entry, *arguments):
    """Runs an entry point as on a machine with many cores.

    It gets a process of its own, because the forks of a pytest-xdist worker share its pipes.
    """
    module, function = entry.split(":")
    code = (
        f"import os, sys, {module}, ipm_wsss.engine.loaders as r; r.THREADS_PER_WORKER = 1;"
        f"os.register_at_fork(before=lambda: print('forked')); sys.exit({module}.{function}())"
    )
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "forked" in done.stdout, done.stderr
    return done


def photos(folder, *names):
    """Small images that all differ."""
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(number).integers(256, size=(12, 16, 3), dtype=np.uint8)
        Image.fromarray(noise).save(folder / name)
    return folder


def tags_in(data, tags_file=None):
    """Image -> its tags' names; or the error that would stop a run."""
    collection = read_collection(data, tags_file)
    check_images(collection.training, collection.problems)
    return {
        record.id + record.image.suffix: [collection.classes[tag] for tag in record.tags]
        for record in collection.training
    }


def stages(out):
    return json.loads((out / "metrics.json").read_text())["stages"]


def skipped(capsys):
    lines = capsys.readouterr().err.splitlines()
    return [line.split()[1].rstrip(":") for line in lines if line.endswith("already done")]


def contents(folder):
    """Every file's bytes, by its relative path."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def paint(path, value, corner=8):
    """Edit a mask as a script would, keeping our signature in it. Returns the new values."""
    with Image.open(path) as image:
        entries = PngInfo()
        entries.add_text("Software", image.info.get("Software", ""))
        image.paste(value, (0, 0, corner, corner))
        image.save(path, pnginfo=entries)
    return read_mask(path).tolist()


class Killed(BaseException):
    pass


@contextmanager
def killed_after(steps):
    """From the given rename or deletion on none succeeds, so nothing is tidied up either."""
    counter = count()

    def dying(real):
        def step(path, *arguments, **options):
            if next(counter) >= steps:
                raise Killed
            return real(path, *arguments, **options)

        return step

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, dying(getattr(Path, name)))
        yield


def weights(out, stage):
    return read_checkpoint(out / stage / "weights.pth")["state_dict"]


def config(name, **options):
    return read_config(ROOT / "configs" / name, options)


def shared(relative):
    if not (SHARED / relative).exists():
        pytest.skip(f"{relative} is not beside the checkout")
    return SHARED / relative


def reference(name):
    with np.load(shared(f"reference/{name}.npz")) as arrays:
        return {key: torch.from_numpy(arrays[key]) for key in arrays}


def reference_weights(name):
    """The authors' checkpoint that `name` describes."""
    described = json.loads(shared(f"reference/{name}.keys.json").read_text())
    return {
        key: torch.tensor(
            mean + std * np.random.RandomState(seed).standard_normal(shape), dtype=torch.float32
        )
        for key, (shape, seed, mean, std) in described.items()
    }


def masks_of(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {p.relative_to(folder).as_posix()[:-4]: read_mask(p).tolist() for p in files}
