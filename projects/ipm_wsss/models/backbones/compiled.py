"""Runs networks that do not train on a CPU through OpenVINO, at up to twice PyTorch's speed."""

import warnings
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn

from ..precision import bfloat16_is_on
from .conversion import ConversionError, graph_of, quiet_openvino

_FEWEST_WEIGHTS = 5_000_000  # a smaller network would not earn back its conversion
_MOST_ERROR = {False: 1e-3, True: 0.1}  # in float32 and bfloat16, relative to the result

# The axes that may have any size, with that of the example. An export would take 1 as fixed.
TOKENS, IMAGES, FIXED = {0: 2, 1: 16}, {0: 2, 2: 97, 3: 130}, dict[int, int]()

Blocks = Callable[..., Sequence[Tensor]]


class CompiledOnCpu:
    """Calls a method of `owner` through a graph that is traced from it.

    The method's tensors may change their sizes along the `free` axes only.
    """

    def __init__(self, free: dict[int, int]) -> None:
        self.free = free
        self._graphs: dict[tuple, Any] = {}
        self._lock = Lock()

    def __reduce__(self) -> tuple:
        return CompiledOnCpu, (self.free,)

    def __call__(self, owner: nn.Module, blocks: Blocks, *inputs: Tensor) -> Sequence[Tensor]:
        weights = list(owner.parameters())
        if not _suits(inputs[0], weights):
            return blocks(*inputs)
        halved, threads = bfloat16_is_on(), torch.get_num_threads()
        state = (halved, threads, *(weight._version for weight in weights))  # loading raises these
        with self._lock:
            if state not in self._graphs:
                self._graphs = {state: self._converted(_Traced(owner, blocks), inputs)}
            graph = self._graphs[state]
        return (graph or blocks)(*inputs)

    def _converted(self, module: nn.Module, inputs: Sequence[Tensor]) -> Blocks | None:
        free, seeded, halved = self.free, torch.Generator().manual_seed(0), bfloat16_is_on()
        shapes = ([free.get(*axis) for axis in enumerate(x.shape)] for x in inputs)
        example = [torch.randn(shape, generator=seeded) for shape in shapes]
        try:
            with torch.autocast("cpu", enabled=False), torch.no_grad():
                answers = module(*example)
                graph = _Graph(graph_of(module, example, answers, [*free]), not free, halved)
            # Under the lock, since a first call loads NumPy's interface and may deadlock threads.
            for found, expected in zip(graph(*example), answers, strict=True):
                if not (found - expected).norm() <= _MOST_ERROR[halved] * expected.norm():
                    raise ConversionError("its graph gives other results than the module")
            return graph
        except ConversionError as error:  # as for a user's encoder that cannot be exported
            warnings.warn(f"PyTorch takes over, as OpenVINO failed: {error}", stacklevel=1)
            return None


class _Traced(nn.Module):
    def __init__(self, owner: nn.Module, blocks: Blocks) -> None:
        super().__init__()
        self.owner, self.blocks = owner, blocks

    def forward(self, *inputs: Tensor) -> Sequence[Tensor]:
        return self.blocks(*inputs)


class _Graph:
    """Several threads may call it at once. Each computes on as many cores as torch would."""

    def __init__(self, graph: Any, fixed: bool, halved: bool) -> None:
        openvino = quiet_openvino()
        self._settings = dict(
            INFERENCE_PRECISION_HINT="bf16" if halved else "f32",
            INFERENCE_NUM_THREADS=torch.get_num_threads(),
            NUM_STREAMS=1,
            ENABLE_CPU_PINNING=False,
        )
        if fixed:  # OpenVINO would fuse the attention then, and gets SAM's wrong in bfloat16
            self._settings["SNIPPETS_MODE"] = "DISABLE"
        self._compile = lambda: openvino.Core().compile_model(graph, "CPU", self._settings)
        self._idle: list[Any] = []

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        try:
            request = self._idle.pop()
        except IndexError:
            request = self._compile().create_infer_request()
        arrays = [each.float().contiguous().numpy() for each in inputs]
        results = request.infer(arrays, share_inputs=True)
        self._idle.append(request)
        return [torch.from_numpy(result) for result in results.values()]


def _suits(tokens: Tensor, weights: Sequence[Tensor]) -> bool:
    return (
        type(tokens) is Tensor  # an exporter passes stand-ins
        and tokens.is_cpu
        and not tokens.requires_grad
        and sum(weight.numel() for weight in weights) >= _FEWEST_WEIGHTS
        and not (torch.is_grad_enabled() and any(weight.requires_grad for weight in weights))
        and find_spec("openvino") is not None
        and torch.__version__ >= "2.6"  # the first whose export finds variable sizes itself
    )
