"""bfloat16 where the hardware computes in it, float32 elsewhere."""

from functools import cache
from typing import Literal, get_args

import torch

from ..errors import unknown

Precision = Literal["auto", "bfloat16", "float32"]

is_traced = getattr(torch.compiler, "is_compiling", bool)  # older torch cannot tell


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Whether `device` has bfloat16 instructions. Emulation is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    probe = getattr(torch.cpu, "_is_avx512_bf16_supported", None)  # older torch cannot tell
    return device.type == "cpu" and probe is not None and probe()


def bfloat16_is_on() -> bool:
    """On the CPU, in this thread."""
    return (torch.ones(1, 1) @ torch.ones(1, 1)).dtype == torch.bfloat16


def autocast(precision: str, device: torch.device) -> torch.autocast:
    """The context for a network's forward pass. Losses and maps stay outside, in float32."""
    if precision not in get_args(Precision):
        raise unknown("precision", precision, get_args(Precision))
    enabled = has_bfloat16(device) if precision == "auto" else precision == "bfloat16"
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)
