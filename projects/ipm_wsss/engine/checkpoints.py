"""Loading a checkpoint: unlike MMEngine's way, it runs no code and leaves no weight random."""

from collections.abc import Sequence
from typing import Any

from mmengine.config import Config
from mmengine.runner import Runner
from torch import nn

from ..errors import InputError, some
from ..models.base import unwrapped
from ..store.weights import load_weights


def load_for_classes(model: nn.Module, file: str, classes: Sequence[str]) -> dict[str, Any]:
    """`classes` are the data's. A checkpoint that names its own must have the same."""
    checkpoint = load_weights(model, file)
    meta = checkpoint.get("meta", {})
    meta.pop("config", None)  # Runner.resume would execute it
    theirs = list(meta.get("dataset_meta", {}).get("classes", classes))
    if theirs != list(classes):
        raise InputError(
            f"{file} was trained for other classes ({some(theirs)}) "
            f"than the data has ({some(classes)})."
        )
    return checkpoint


def load_for_test(runner: Runner, config: Config) -> None:
    model, file = unwrapped(runner.model), config.get("load_from")
    if not hasattr(model, "predict"):
        raise InputError("This model makes no masks by itself. Test the config that uses it.")
    if not getattr(model, "needs_checkpoint", True):
        model.init_weights()
    elif not file:
        raise InputError("This config needs a checkpoint: the weights.pth from its training.")
    else:
        classes = runner.test_dataloader.dataset.metainfo["classes"]
        checkpoint = load_for_classes(model, file, classes)
        runner.call_hook("after_load_checkpoint", checkpoint=checkpoint)
