"""The paper's recipe with real ImageNet weights, made small enough to learn shapes in a minute."""

import pytest

import ipm_wsss
from ipm_wsss.datasets.shapes import write_shapes

_SIDE = 160
_PIPELINE = "train_dataloader.dataset.pipeline"
_OPTIONS = {
    "model.backbone.depth": 18,
    "model.backbone.weights": "hf://timm/resnet18.tv_in1k",
    "train_cfg.max_iters": 80,
    # No last stage: it would see the whole of so small an image from every pixel.
    "classifier.model.backbone.levels": (1, 2, 3),
    "edges.model.backbone.levels": (0, 1, 2, 3),
    "segmenter.model.backbone.levels": (3,),
    "segmenter.model.decode_head.in_channels": 256,
    "segmenter.model.decode_head.dilations": (1, 2, 3, 4),
    "segmenter.optim_wrapper.optimizer.lr": 0.01,
    "classifier.optim_wrapper.optimizer.lr": 1.0,
    "seeds.model.test_cfg": dict(scales=(1.0, 1.5), flip=True, threshold=0.35),
    "confident.model.foreground": 0.5,
    "confident.model.background": 0.25,
    "masks.model.refiners.walk.threshold": 0.4,
    **{f"{stage}.{_PIPELINE}.1.between": (140, 180) for stage in ("classifier", "ipm")},
    **{f"{stage}.{_PIPELINE}.3.size": _SIDE for stage in ("classifier", "ipm", "segmenter")},
    f"edges.{_PIPELINE}.4.size": 128,
}


@pytest.mark.network
def test_irnet_with_ipm_learns_the_shapes(tmp_path):
    write_shapes(tmp_path / "data", train=96, val=24, side=_SIDE)
    metrics = ipm_wsss.run(
        tmp_path / "data", tmp_path / "run", recipe="irnet-ipm", cfg_options=_OPTIONS
    )
    stages = metrics["stages"]
    assert stages["masks"]["mIoU"] > stages["seeds"]["mIoU"] > 60
    assert stages["validation"]["mIoU"] > 75
