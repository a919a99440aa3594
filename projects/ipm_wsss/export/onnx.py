"""The segmenter as one ONNX graph for images of any size."""

import json
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..engine.trained import load_trained
from ..errors import InputError
from ..ops.maps import shrunk_size
from ..ops.snap import snap_to_edges
from ..store.run import Run
from .graph_crf import GraphCrf

OPSET = 18  # the first that can shrink an image smoothly


class PhotoToLogits(nn.Module):
    """RGB from 0 to 255, float32 [1, 3, H, W] -> the mask [1, H, W] and logits [1, C, H, W]."""

    def __init__(self, segmentor: Any) -> None:
        super().__init__()
        self.segmentor = segmentor.cpu()
        self.segmentor.precision = "float32"
        self.max_side = segmentor.cfg.test_pipeline[0]["max_side"]
        self.crf = GraphCrf()

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        size, scaling = image.shape[2:], self.segmentor.data_preprocessor
        working = shrunk_size(size, self.max_side)
        image = F.interpolate(image, working, mode="bicubic", antialias=True).clamp(0, 255)
        coarse = self.segmentor((image - scaling.mean) / scaling.std)
        values, chances = self._contenders(image, coarse)
        # `predict` too enlarges probabilities, which puts a border elsewhere than logits do.
        mask = values[F.interpolate(chances, size, mode="bilinear").argmax(dim=1)]
        return mask, F.interpolate(coarse, size, mode="bilinear")

    def _contenders(self, image: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
        """As the segmentor's own method of this name, which cannot be traced."""
        settings = self.segmentor.test_cfg
        values = self.segmentor.contending(logits[0]).nonzero()[:, 0]
        torch._check(values.shape[0] > 0)
        if settings.crf is None:
            return values, logits[:, values].softmax(dim=1)
        size = [*map(_renamed, shrunk_size(image.shape[2:], settings.crf_side))]
        photo = (
            F.interpolate(image, size, mode="bilinear", antialias=True)[0].round().permute(1, 2, 0)
        )
        scores = F.interpolate(logits[:, values], size, mode="bilinear")[0]
        return values, snap_to_edges(photo, scores, solver=self.crf, **settings.crf)[None]


def _renamed(side: Any) -> Any:
    """A new symbol for it. Reasoning about its formula at every step takes the exporter minutes."""
    symbol = torch.full((), side).item()
    if isinstance(symbol, torch.SymInt):
        torch._check(symbol > 1)  # it only spares the exporter a case; the graph takes 1 too
    return symbol


def write(run: Run, path: Path) -> list[str]:
    """Returns notes for the user."""
    if not find_spec("onnxscript"):
        raise InputError("Exporting to ONNX needs one more package: pip install onnxscript")
    from onnx_ir.passes.common import ClearMetadataAndDocStringPass

    segmentor = load_trained(run)
    any_side = torch.export.Dim.DYNAMIC
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            PhotoToLogits(segmentor).eval(),
            (torch.zeros(1, 3, 603, 811),),
            input_names=["image"],
            output_names=["mask", "logits"],
            dynamic_shapes=({2: any_side, 3: any_side},),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    # The exporter notes where each node came from, with the paths of the files on this machine.
    model = ClearMetadataAndDocStringPass()(program.model).model
    model.metadata_props["classes"] = json.dumps(segmentor.dataset_meta["classes"])
    model.metadata_props["opset"] = str(opset := model.opset_imports[""])
    program.save(path, external_data=False)
    notes = [f"The file needs a runtime for ONNX opset {opset} and IR version {model.ir_version}."]
    if tile := segmentor.test_cfg.tile:
        notes.append(f"It sees each image whole. Give it windows of {tile} pixels, as the run had.")
    if hasattr(segmentor, "refiner"):
        notes.append("Segment Anything is not in it, so its outlines differ from `predict`'s.")
    return notes
