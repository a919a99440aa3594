"""Runs frozen blocks on a CPU through OpenVINO, which is twice as fast as PyTorch there."""

import sys
import warnings
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn

from ..precision import bfloat16_is_on

_FEWEST_WEIGHTS = 5_000_000  # a smaller network would not earn back its conversion

Blocks = Callable[..., Sequence[Tensor]]


class CompiledOnCpu:
    """Calls a method of `owner` through a graph that is traced from it.

    The method takes tokens [B, N, C] or, with `fixed_shapes`, any tensors that never change shape.
    """

    def __init__(self, fixed_shapes: bool = False) -> None:
        self.fixed_shapes = fixed_shapes
        self._graphs: dict[tuple, Any] = {}
        self._lock = Lock()

    def __reduce__(self) -> tuple:
        return CompiledOnCpu, (self.fixed_shapes,)

    def __call__(self, owner: nn.Module, blocks: Blocks, *inputs: Tensor) -> Sequence[Tensor]:
        weights = list(owner.parameters())
        if not _suits(inputs[0], weights):
            return blocks(*inputs)
        halved, threads = bfloat16_is_on(), torch.get_num_threads()
        state = (halved, threads, *(weight._version for weight in weights))  # loading raises these
        with self._lock:
            if state not in self._graphs:
                module = _Traced(owner, blocks)
                self._graphs = {state: _Graph(module, inputs, self.fixed_shapes, halved, threads)}
            graph = self._graphs[state]
        return graph(*inputs)


class _Traced(nn.Module):
    def __init__(self, owner: nn.Module, blocks: Blocks) -> None:
        super().__init__()
        self.owner, self.blocks = owner, blocks

    def forward(self, *inputs: Tensor) -> Sequence[Tensor]:
        return self.blocks(*inputs)


class _Graph:
    """Several threads may call it at once. Each computes on `threads` cores."""

    def __init__(
        self, module: nn.Module, inputs: Sequence[Tensor], fixed: bool, halved: bool, threads: int
    ) -> None:
        openvino = quiet_openvino()
        example = tuple((each if fixed else each[:1, :16]).float() for each in inputs)
        with warnings.catch_warnings(), torch.autocast("cpu", enabled=False):
            warnings.simplefilter("ignore")
            shapes = [[*each.shape] if fixed else [-1, -1, each.shape[2]] for each in example]
            graph = openvino.convert_model(module, example_input=example, input=shapes)
        self._settings = dict(
            INFERENCE_PRECISION_HINT="bf16" if halved else "f32",
            INFERENCE_NUM_THREADS=threads,
            NUM_STREAMS=1,
            ENABLE_CPU_PINNING=False,
        )
        if fixed:  # OpenVINO would fuse the attention then, and gets SAM's wrong in bfloat16
            self._settings["SNIPPETS_MODE"] = "DISABLE"
        self._compile = lambda: openvino.Core().compile_model(graph, "CPU", self._settings)
        self._idle: list[Any] = []
        self(*example)  # its first call loads NumPy's interface, which deadlocks among threads

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        try:
            request = self._idle.pop()
        except IndexError:
            request = self._compile().create_infer_request()
        results = request.infer([each.float().contiguous().numpy() for each in inputs])
        self._idle.append(request)
        return [torch.from_numpy(result) for result in results.values()]


def quiet_openvino() -> Any:
    """Without its telemetry package it sends nothing. With it, even its import is reported."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    return import_module("openvino")


def _suits(tokens: Tensor, weights: Sequence[Tensor]) -> bool:
    return (
        type(tokens) is Tensor  # an exporter passes stand-ins
        and tokens.is_cpu
        and not (tokens.requires_grad or torch.jit.is_tracing())
        and sum(weight.numel() for weight in weights) >= _FEWEST_WEIGHTS
        and not any(weight.requires_grad for weight in weights)
        and find_spec("openvino") is not None
    )
