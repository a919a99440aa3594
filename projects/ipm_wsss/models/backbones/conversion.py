"""Converts a torch module to an OpenVINO graph, once for each machine.

That is done in a process of its own. While `torch.export` works it patches every module's calls,
also those that other threads are making.
"""

import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pickle import PicklingError
from tempfile import TemporaryDirectory
from typing import Any

import torch
from huggingface_hub import constants
from torch import Tensor, nn

from ...store.files import write_bytes

CACHE = Path(constants.HF_ASSETS_CACHE, "ipm-wsss")

_KEPT = 8  # graphs
_JOB, _GRAPH = "job.pth", "graph.xml"
_PARTS = (".bin", ".xml")  # the last one shows that a graph is whole


class ConversionError(RuntimeError):
    pass


def quiet_openvino() -> Any:
    """Without its telemetry package it sends nothing. With it, even its import is reported."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    return import_module("openvino")


def graph_of(
    module: nn.Module, example: Sequence[Tensor], answers: Sequence[Tensor], free: list[int]
) -> Any:
    """The `free` axes of each input may have any size.

    The module's `answers` to the `example` stand for its code and settings in the cache's key.
    """
    sketch = [(x.shape, f"{x.flatten()[0]:.2e} {x.abs().mean():.2e}") for x in answers]
    facts = [free, [each.shape for each in example], sketch]
    core, kept = quiet_openvino().Core(), CACHE / _key(module, facts)
    with suppress(RuntimeError):  # it is missing or damaged
        graph = core.read_model(kept.with_suffix(".xml"))
        with suppress(OSError):
            kept.with_suffix(".xml").touch()
        return graph
    with TemporaryDirectory() as scratch:
        _convert_apart((module, tuple(example), free), Path(scratch))
        weights, layers = (Path(scratch, _GRAPH).with_suffix(end).read_bytes() for end in _PARTS)
    with suppress(OSError):  # a cluster's cache is often read-only
        for end, content in zip(_PARTS, (weights, layers), strict=True):
            write_bytes(kept.with_suffix(end), content)
        _forget_the_oldest()
    return core.read_model(layers, weights)


def _forget_the_oldest() -> None:
    """Every training adds a graph as large as its weights."""
    for layers in sorted(CACHE.glob("*.xml"), key=os.path.getmtime)[:-_KEPT]:
        for end in reversed(_PARTS):
            layers.with_suffix(end).unlink(missing_ok=True)


def _key(module: nn.Module, facts: list) -> str:
    key = hashlib.sha256(repr([torch.__version__, quiet_openvino().__version__, facts]).encode())
    for tensor in module.state_dict().values():
        key.update(tensor.contiguous().numpy().data)
    return key.hexdigest()[:32]


def _convert_apart(job: tuple, folder: Path) -> None:
    paths = dict(PYTHONPATH=os.pathsep.join(sys.path), PYTHONSAFEPATH="1")
    try:
        torch.save(job, folder / _JOB)
    except (AttributeError, PicklingError, TypeError) as error:
        raise ConversionError(str(error)) from error
    command = [sys.executable, "-m", __name__, str(folder)]
    done = subprocess.run(command, env=os.environ | paths, capture_output=True, errors="replace")
    if done.returncode:
        raise ConversionError(done.stderr.strip().rpartition("\n")[2])


def _convert(folder: Path) -> None:
    openvino = quiet_openvino()
    module, example, free = torch.load(folder / _JOB, weights_only=False)
    axes = dict.fromkeys(free, torch.export.Dim.DYNAMIC) or None
    with torch.no_grad():
        program = torch.export.export(module, example, dynamic_shapes=((axes,) * len(example),))
    if not free:  # OpenVINO misreads SAM's graph unless it has only the basic operations
        program = program.run_decompositions()
    shapes = [[-1 if axis in free else n for axis, n in enumerate(x.shape)] for x in example]
    graph = openvino.convert_model(program, input=shapes)
    openvino.save_model(graph, folder / _GRAPH, compress_to_fp16=False)


if __name__ == "__main__":
    _convert(Path(sys.argv[1]))
