"""Opens a model that a run trained."""

from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmseg.registry import MODELS

from ..errors import InputError
from ..store.weights import WEIGHTS_FILE, load_weights
from .config import read_config
from .runner import import_modules, on_gpu
from .weights_hook import CONFIG_FILE


def trained_in(run: Path, stage: str = "segmenter") -> tuple[Config, Path]:
    """The config and the weights."""
    weights = run / stage / WEIGHTS_FILE
    if not weights.is_file():
        raise InputError(f"{run} has no trained {stage}: {weights} is missing.")
    return read_config(weights.with_name(CONFIG_FILE)), weights


def load_trained(run: Path, stage: str = "segmenter") -> Any:
    """What `mmseg.apis.init_model` gives, but the weights can run no code and must all fit."""
    config, weights = trained_in(run, stage)
    import_modules(config)
    model = MODELS.build(config.model)
    model.cfg, model.dataset_meta = config, load_weights(model, weights)["meta"]["dataset_meta"]
    return model.to("cuda" if on_gpu() else "cpu").eval()
