"""The timed pieces of work. Each function prepares one and returns it.

A `precision` of None asks for the peer's way. Networks have random weights, which cost the same.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import peers
import torch
import torch.nn.functional as F
from mmengine.dataset import pseudo_collate
from mmengine.logging import MMLogger
from mmengine.optim import build_optim_wrapper
from mmengine.structures import PixelData
from mmseg.registry import DATASETS, MODELS
from PIL import Image

from ipm_wsss.engine.config import read_config
from ipm_wsss.engine.device import on_gpu
from ipm_wsss.engine.settings import import_modules
from ipm_wsss.models.precision import autocast
from ipm_wsss.ops import dense_crf, random_walk
from ipm_wsss.ops.maps import resize, strided
from ipm_wsss.pipeline.plan import CONFIGS

Work = Callable[[], object]

_BATCH = 2


def walk(photo: Path, size: tuple[int, int], precision: str | None) -> Work:
    """Three classes, between edges taken from the photograph's gradient."""
    grey = Image.open(photo).convert("L").resize(strided(size, 4))
    edge = torch.tensor(np.hypot(*np.gradient(np.float32(grey))) / 64).clamp(0, 1).to(_device())
    scores = _blobs(3, edge.shape).to(edge.device)
    return lambda: (random_walk if precision else peers.dense_walk)(scores, edge)


def crf(photo: Path, labels: int, precision: str | None) -> Work:
    """DeepLab-v2's 10 steps."""
    image = np.array(Image.open(photo).convert("RGB"))
    probs = _blobs(labels, image.shape[:2])
    if precision is None:
        return lambda: peers.pydensecrf(image, probs.numpy(), 10)
    return lambda: dense_crf(image, probs.to(_device()), 10).cpu().numpy()


def crf_agreement(photo: Path, labels: int) -> float:
    theirs, ours = (np.argmax(crf(photo, labels, way)(), axis=0) for way in (None, "float32"))
    return float((theirs == ours).mean())


def cams(data: Path, branches: bool, precision: str | None) -> Work:
    name = "ipm/ipm-irnet_r50_paper_voc.py" if branches else "irnet/cam_r50_paper_voc.py"
    config = _config(name, data, precision)
    model, batch = _model(config.model, training=False), _batch(config.test_dataloader.dataset, 1)
    if precision:
        return torch.no_grad()(lambda: model.test_step(batch))
    backbone = _model(peers.stock_resnet(config.model.backbone), training=False)
    image, scales = model.data_preprocessor(batch)["inputs"], config.model.test_cfg.scales
    return torch.no_grad()(lambda: peers.cams(backbone, model.head, image, scales))


def ipm_step(data: Path, precision: str | None) -> Work:
    config = _config("ipm/ipm-irnet_r50_paper_voc.py", data, precision)
    model = _model(config.model, training=True)
    if precision is None:
        stock = peers.PassEachBranch(peers.stock_resnet(config.model.backbone))
        model.classifier.backbone = stock.eval().to(_device())
    return _step(model, config, _batch(config.train_dataloader.dataset, _BATCH))


def deeplab_step(data: Path, precision: str | None) -> Work:
    """At one scale, which is all that the stock model can do."""
    config = _config("deeplabv2/deeplabv2_r101_paper_voc.py", data, precision)
    dataset, settings = config.train_dataloader.dataset, dict(config.model, extra_scales=())
    dataset.pipeline = [step for step in dataset.pipeline if step.type != "LoadPseudoMask"]
    batch = _batch(dataset, _BATCH)
    for sample in batch["data_samples"]:
        sample.gt_sem_seg = PixelData(data=_blobs(21, sample.img_shape).argmax(0, keepdim=True))
    if precision is None:
        settings = dict(
            type="EncoderDecoder",
            data_preprocessor=config.model.data_preprocessor,
            backbone=peers.stock_resnet(config.model.backbone),
            decode_head=dict(config.model.decode_head, type="PlainAsppHead"),
        )
    return _step(_model(settings, training=True), config, batch)


def backbone_pass(data: Path, precision: str) -> Work:
    """The default recipe's, on one image."""
    config = _config("dino/features_voc.py", data, precision)
    model = _model(config.model, training=False)
    image = model.data_preprocessor(_batch(config.test_dataloader.dataset, 1))["inputs"]
    return torch.no_grad()(autocast(precision, image.device)(lambda: model.backbone(image)))


def _device() -> str:
    return "cuda" if on_gpu() else "cpu"


def _blobs(count: int, size: Any) -> torch.Tensor:
    logits = torch.randn(count, 6, 6, generator=torch.Generator().manual_seed(0))
    return F.softmax(resize(2 * logits, size), dim=0)


def _config(name: str, data: Path, precision: str | None) -> Any:
    options = {"model.precision": precision or "float32", "model.backbone.weights": None}
    config = read_config(CONFIGS / name, options)
    for loader in filter(None, map(config.get, ("train_dataloader", "test_dataloader"))):
        loader.dataset.data_root = str(data)
    MMLogger.get_instance("benchmarks", log_level="ERROR")  # it would print into the table
    import_modules(config)
    return config


def _model(settings: dict, training: bool) -> Any:
    model = MODELS.build(settings).to(_device())
    model.train(training)
    return model


def _batch(dataset: dict, size: int) -> dict:
    images = DATASETS.build(dataset)
    return pseudo_collate([images[(index, 0)] for index in range(size)])


def _step(model: Any, config: Any, batch: dict) -> Work:
    optimiser = build_optim_wrapper(model, config.optim_wrapper)
    return lambda: model.train_step(batch, optimiser)
