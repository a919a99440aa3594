"""SEAM's seeds on ResNet-50 under other settings than those of the short schedule.

    python benchmarks/seam.py DATA OUT [ROW ...]

Each row trains once, in a run folder within OUT, and is scored with each of the sets of views.
"""

import argparse
from pathlib import Path
from typing import Any

from ipm_wsss.paper.tables import SeedScores, Study
from ipm_wsss.pipeline.choices import Choices


def _sgd(backbone: float, head: float, decay: float = 1e-4) -> dict[str, Any]:
    return _rates(dict(type="SGD", lr=backbone, momentum=decay, weight_decay=decay), head)


def _rates(optimiser: dict[str, Any], head: float) -> dict[str, Any]:
    return {
        "optim_wrapper.optimizer": dict(optimiser, _delete_=True),
        "optim_wrapper.paramwise_cfg.custom_keys.head.lr_mult": round(head / optimiser["lr"]),
    }


def _crops(size: int, long_side: tuple[int, int], second_scale: float) -> dict[str, Any]:
    return {
        "train_dataloader.dataset.pipeline.1.between": long_side,
        "train_dataloader.dataset.pipeline.3.size": size,
        "model.train_cfg.second_scale": second_scale,
    }


def _epochs(count: int) -> dict[str, Any]:
    return {"train_cfg.epochs": count}


def _backbone(strides: tuple[int, ...], dilations: tuple[int, ...]) -> dict[str, Any]:
    return {"model.backbone.strides": strides, "model.backbone.dilations": dilations}


# Spelt out, so that no row changes with the config.
_AS_IRNET = {
    **_epochs(2),
    **_sgd(0.1, 1),
    **_crops(208, (176, 304), 0.5),
    **_backbone((1, 2, 2, 1), (1, 1, 1, 1)),
    "model.head.dropout": 0,
    "model.head.reads": (-3, -2),
}
_STRIDE_8, _DROPOUT = _backbone((1, 2, 1, 1), (1, 1, 2, 4)), {"model.head.dropout": 0.5}
_ADAMW = _rates(dict(type="AdamW", lr=5e-5, weight_decay=0.01), 1e-3)
ROWS = {
    "as-irnet": {},
    "deep-levels": {"model.head.reads": (-2, -1)},
    "longer": _epochs(8),
    "stride-8": _epochs(4) | _STRIDE_8,
    "larger-crops": _epochs(4) | _crops(320, (320, 548), 0.4),
    "authors-rates": _epochs(8) | _sgd(0.01, 0.1, 5e-4) | _DROPOUT,
    "slow-backbone": _epochs(8) | _sgd(0.02, 1),
    "adamw": _epochs(8) | _ADAMW,
    "adamw-last-level": _epochs(8) | _ADAMW | {"model.head.reads": (-3, -1)},
    "authors-sizes": _epochs(8) | _STRIDE_8 | _crops(448, (448, 768), 0.3) | _DROPOUT,
}
VIEWS = {
    "two": dict(scales=(0.9, 0.45), flip=False),
    "six": dict(scales=(0.9, 0.6, 0.35), flip=True),
    "authors": dict(scales=(0.5, 1.0, 1.5, 2.0), flip=True),
}


def settings(row: str, views: str) -> dict[str, Any]:
    return _AS_IRNET | ROWS[row] | {f"model.test_cfg.{k}": v for k, v in VIEWS[views].items()}


def measure(data: Path, out: Path, row: str, views: str) -> SeedScores:
    options = {f"classifier.{key}": value for key, value in settings(row, views).items()}
    return Study(data, out, Choices(options=options)).seed_scores("seam", row)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    parser.add_argument("--views", nargs="+", default=["two", "six"], choices=VIEWS)
    args = parser.parse_args()
    for row in args.rows:
        for views in args.views:
            scores = measure(args.data, args.out, row, views)
            print(f"{row}, {views}: {scores.best:.1f} at {scores.best_threshold}", flush=True)
