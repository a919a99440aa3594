"""Which device the stages use, and what to tell a user whose GPU cannot be used."""

import os
import re
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import nn

from ..errors import InputError
from ..models.precision import has_bfloat16

_CHOICE = "IPM_WSSS_DEVICE"  # in the environment, so that every rank and script follows it
_INSTALL = "install the build of torch that https://pytorch.org/get-started gives for it"


@contextmanager
def using(name: str | None, nproc: int = 1) -> Iterator[None]:
    """Within the block `name` is the device. None leaves the choice as it is."""
    before = os.environ.get(_CHOICE, "")
    os.environ[_CHOICE] = name or before
    try:
        if chosen().index is not None and nproc > 1:
            raise InputError("With --nproc give --device cuda; CUDA_VISIBLE_DEVICES picks GPUs.")
        yield
    finally:
        os.environ[_CHOICE] = before


def chosen() -> torch.device:
    """Unless one was named, that is a CUDA GPU if one works, and else the CPU."""
    name = os.environ.get(_CHOICE) or "auto"
    if name == "auto":
        return torch.device("cpu" if _obstacle("cuda") else "cuda")
    if not re.fullmatch(r"cpu|mps|cuda(:(0|[1-9]\d?))?", name):
        raise InputError(f"The device must be auto, cpu, cuda, cuda:N or mps, not {name!r}.")
    if name != "cpu" and (obstacle := _obstacle(name)):
        raise InputError(f"Cannot use the device {name}. {obstacle}")
    return torch.device(name)


def on_gpu() -> bool:
    """Whether it is CUDA's, which takes every stage."""
    return chosen().type == "cuda"


def on_device(model: nn.Module) -> nn.Module:
    """Apple's GPUs lack float64 and sparse products, so they get only what `suits_mps`."""
    device = chosen()
    if device.type == "mps" and not getattr(model, "suits_mps", False):
        return model.cpu()
    return model.to(device)


def described() -> str:
    """A line for the start of a command."""
    device = chosen()
    precision = "bfloat16" if has_bfloat16(device) else "float32"
    if device.type == "cuda":
        return f"Device: {torch.cuda.get_device_name(device)}, which computes in {precision}"
    if device.type == "mps":
        return "Device: Apple's GPU for features and predictions, and the CPU for the rest"
    line = f"Device: the CPU, which computes in {precision}"
    asked = os.environ.get(_CHOICE) == "cpu" or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    has_one = shutil.which("nvidia-smi") or torch.cuda.is_available()
    return f"{line}. The GPU is not used. {_obstacle('cuda')}" if has_one and not asked else line


@cache
def _obstacle(name: str) -> str:
    """Why that GPU cannot be used, with the remedy. Empty if it can."""
    if name == "mps":
        return "" if torch.backends.mps.is_available() else "It needs a Mac with Apple silicon."
    if not torch.backends.cuda.is_built():
        return f"This torch has no CUDA: {_INSTALL}."
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch's own say the same at length
        if not torch.cuda.is_available():
            return (
                f"torch finds no GPU whose driver supports CUDA {torch.version.cuda}: update the "
                f"driver, or {_INSTALL}."
            )
        if (device := torch.device(name)).index and device.index >= torch.cuda.device_count():
            return f"There are only {torch.cuda.device_count()} GPUs, numbered from 0."
        if not _has_kernels(torch.cuda.get_device_capability(device)):
            card = torch.cuda.get_device_name(device)
            return f"torch {torch.__version__} has no kernels for the {card}: {_INSTALL}."
    return ""


def _has_kernels(capability: tuple[int, int]) -> bool:
    """A card that is too new may still compile them. AMD's builds list none of this kind."""
    built = [int(m[1]) for a in torch.cuda.get_arch_list() if (m := re.match(r"sm_(\d+)", a))]
    return 10 * capability[0] + capability[1] >= min(built, default=0)
