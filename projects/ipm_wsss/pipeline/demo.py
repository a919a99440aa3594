"""The whole job on generated shapes: the `short` configs, with a smaller network and crops."""

from pathlib import Path
from typing import Any

from ..datasets.shapes import write_shapes
from ..store.run_folder import open_run
from .plan import Choices
from .run import run

_SIDE = 128
_PIPELINE = "train_dataloader.dataset.pipeline"
_OPTIONS = {
    "model.backbone.depth": 18,
    "model.backbone.weights": "hf://timm/resnet18.tv_in1k",
    "segmenter.model.decode_head.in_channels": 512,
    "train_cfg.max_iters": 60,
    **{f"{stage}.{_PIPELINE}.1.between": (112, 160) for stage in ("classifier", "ipm")},
    **{f"{stage}.{_PIPELINE}.3.size": _SIDE for stage in ("classifier", "ipm", "segmenter")},
    f"edges.{_PIPELINE}.4.size": _SIDE,
}


def demo(out: Path, options: dict[str, Any]) -> dict[str, Any]:
    with open_run(out):
        write_shapes(out / "data", train=96, val=24, side=_SIDE)
    return run(out / "data", out, Choices("irnet-ipm", "short", options=_OPTIONS | options))
