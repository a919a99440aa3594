"""The segmenter, without its CRF, as one ONNX graph for images of any size."""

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
from ..store.run import Run


class PhotoToLogits(nn.Module):
    """RGB from 0 to 255, float32 [1, 3, H, W] -> the mask [1, H, W] and logits [1, C, H, W]."""

    def __init__(self, segmentor: Any) -> None:
        super().__init__()
        self.segmentor = segmentor.cpu()
        self.segmentor.precision = "float32"
        self.max_side = segmentor.cfg.test_pipeline[0]["max_side"]

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        size = image.shape[2:]
        longest = torch.sym_max(torch.sym_max(*size), self.max_side)
        working = [
            torch.sym_max(1, (2 * side * self.max_side + longest) // (2 * longest)) for side in size
        ]
        image = F.interpolate(image, working, mode="bicubic", antialias=True).clamp(0, 255)
        scaling = self.segmentor.data_preprocessor
        coarse = self.segmentor((image - scaling.mean) / scaling.std)
        logits = F.interpolate(coarse, size, mode="bilinear")
        return logits.argmax(dim=1), logits


def write(run: Run, path: Path, final: Path) -> None:
    if not find_spec("onnxscript"):
        raise InputError("Exporting to ONNX needs one more package: pip install onnxscript")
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
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    program.model.metadata_props["classes"] = json.dumps(segmentor.dataset_meta["classes"])
    program.save(path, external_data=False)
