"""Checkpoints from the Hugging Face Hub or a file, read without running any code in them."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ..errors import InputError, some
from .files import write_bytes
from .hub import HUB_PREFIX, downloaded
from .mxnet import read_params

WEIGHTS_FORMAT = 1
_RESNET38_FILE = "ilsvrc-cls_rna-a1_cls1000_ep-0001.params"


def locate_weights(source: str | Path, keys: Sequence[str] = ("model.backbone.weights",)) -> Path:
    """The local file for a path, or for `hf://owner/name`, which is downloaded once.

    `keys` are the settings that name it, for the message if it cannot be had.
    """
    remedy = "pass --cfg-options " + " ".join(f"{key}=FILE" for key in keys)
    if not str(source).startswith(HUB_PREFIX):
        path = Path(source).expanduser()
        if path.is_file():
            return path
        where = (
            " It holds ResNet-38's ImageNet weights, which are not on the Hugging Face Hub. "
            "Download it through the link at https://github.com/YudeWang/SEAM, and put it there "
            f"or {remedy}."
        )
        raise InputError(
            f"There is no weights file at {path}.{where * (path.name == _RESNET38_FILE)}"
        )
    return downloaded(str(source), remedy)


def read_checkpoint(source: str | Path) -> dict[str, Any]:
    """A checkpoint with a `state_dict` entry, whether or not the file has that wrapping."""
    path = locate_weights(source)
    content: Any
    try:
        if path.suffix == ".safetensors":
            content = load_file(path)
        elif path.suffix == ".params":
            content = read_params(path)
        else:
            content = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # an unpickler can fail on stray bytes in any way
        raise InputError(
            f"{path} is damaged, or holds more than tensors and plain values."
        ) from error
    if not isinstance(content, dict):
        raise InputError(f"{path} holds a {type(content).__name__}, not a model's weights.")
    form = content.get("meta", {}).get("format") if "state_dict" in content else None
    if isinstance(form, int) and form > WEIGHTS_FORMAT:
        raise InputError(f"{path} was written by a newer ipm-wsss. Upgrade to open it.")
    return content if "state_dict" in content else {"state_dict": content}


def write_checkpoint(path: Path, checkpoint: dict[str, Any]) -> None:
    content = BytesIO()  # writing to a file, torch would hide a full disk behind its own error
    torch.save(checkpoint, content)
    write_bytes(path, content.getvalue())


def load_weights(
    module: nn.Module,
    source: str | Path,
    may_drop: tuple[str, ...] = (),
    rename: Callable[[str], str] = str,
) -> dict[str, Any]:
    """Fill every tensor of `module` or fail, and return the checkpoint.

    Once renamed, keys that start with one of `may_drop` need no place in the module.
    """
    checkpoint = read_checkpoint(source)
    given = {
        rename(key.removeprefix("module.")): value
        for key, value in checkpoint["state_dict"].items()
    }
    check_fit(given, module, f"{source} does not fit {type(module).__name__}", may_drop)
    module.load_state_dict(given, strict=False)
    return checkpoint


def check_fit(
    given: dict[str, Any], module: nn.Module, complaint: str, may_drop: tuple[str, ...] = ()
) -> None:
    wanted = module.state_dict()
    faults = {
        "missing": [k for k in wanted if k not in given and not k.endswith("num_batches_tracked")],
        "unexpected": [k for k in given if k not in wanted and not k.startswith(may_drop)],
        "of another shape": [
            key
            for key, value in given.items()
            if key in wanted
            and not (isinstance(value, Tensor) and value.shape == wanted[key].shape)
        ],
    }
    found = "; ".join(f"{fault}: {some(keys, 3)}" for fault, keys in faults.items() if keys)
    if found:
        raise InputError(f"{complaint}. Keys {found}.")
