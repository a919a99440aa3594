"""Opens a model that a run trained."""

from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmseg.registry import MODELS

from ..errors import InputError
from ..store.files import damaged
from ..store.run import SEGMENTER, Run
from ..store.weights import load_weights
from .config import read_config
from .device import on_device
from .settings import import_modules


def trained_in(run: Run, stage: str = SEGMENTER) -> tuple[Config, Path]:
    """The config, and the file of the weights."""
    file, weights = run.trained(stage)
    try:
        config = read_config(file)
    except InputError as error:
        raise damaged(file) from error
    if "train_dataloader" not in config:  # it comes late, so a file that was cut off lacks it
        raise damaged(file)
    return config, weights


def load_trained(run: Run, stage: str = SEGMENTER) -> Any:
    """What `mmseg.apis.init_model` gives, but the weights can run no code and must all fit."""
    config, weights = trained_in(run, stage)
    import_modules(config)
    model = MODELS.build(config.model)
    model.cfg, model.dataset_meta = config, load_weights(model, weights)["meta"]["dataset_meta"]
    return on_device(model).eval()
