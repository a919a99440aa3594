"""Helpers that several test files use."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from ipm_wsss.engine.config import read_config, resolve
from ipm_wsss.store.images import read_mask

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

two_ranks = pytest.mark.skipif(
    torch.cuda.device_count() == 1, reason="needs two GPUs or none; empty CUDA_VISIBLE_DEVICES"
)

# Random, very narrow networks: quick, and no download.
TINY_BACKBONE = {"depth": 18, "width": 8, "weights": None}
TINY_RUN = [
    "model.backbone.depth=18",
    "model.backbone.weights=None",
    "model.backbone.frozen_stages=-1",
    "train_cfg.max_iters=4",
    "train_dataloader.batch_size=3",
    *(f"{stage}.model.backbone.width=8" for stage in ("classifier", "edges", "segmenter")),
    "segmenter.model.decode_head.in_channels=64",
    "classifier.optim_wrapper.optimizer.lr=0.001",
]


def config(name, **options):
    return resolve(read_config(ROOT / "configs" / name), options)


def shared(relative):
    if not (SHARED / relative).exists():
        pytest.skip(f"{relative} is not beside the checkout")
    return SHARED / relative


def reference(name):
    with np.load(shared(f"reference/{name}.npz")) as arrays:
        return {key: torch.from_numpy(arrays[key]) for key in arrays}


def reference_weights(name, rename):
    """The authors' checkpoint that `name` describes, under the keys that `rename` gives."""
    described = json.loads(shared(f"reference/{name}.keys.json").read_text())
    return {
        rename(key): torch.tensor(
            mean + std * np.random.RandomState(seed).standard_normal(shape), dtype=torch.float32
        )
        for key, (shape, seed, mean, std) in described.items()
        if rename(key)
    }


def masks_of(folder):
    return {path.stem: read_mask(path).tolist() for path in Path(folder).iterdir()}
