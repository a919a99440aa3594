"""Decides for each class whether Segment Anything's regions fit it. It reads no true mask."""

from pathlib import Path
from typing import Any

import torch
from mmengine.dist import all_reduce
from mmseg.registry import MODELS
from torch import Tensor, nn

from ..ops.maps import to_mask
from ..ranges import Share
from ..store.weights import read_checkpoint
from ..structures import Cam
from .chain import SeedLabeller

_FIT_SIDE = 128


@MODELS.register_module()
class SamTrial(SeedLabeller):
    """A class's fit is the mean IoU of its seeds before and after the `refiner`, a `SamRefiner`.

    SAM finds an object where its seeds are, and only trims it. Where they mark a crack or a stain,
    it finds the surface that this lies on, and the seeds vanish or flood.
    """

    def __init__(self, refiner: dict, least_fit: Share = 0.5) -> None:
        super().__init__()
        self.refiner, self.least_fit = MODELS.build(refiner), least_fit
        # A parameter, because MMEngine's optimiser and DDP each want one.
        self.fits = nn.Parameter(torch.zeros(len(self.refiner.suited)))
        self._observed: list[tuple[Tensor, Tensor]] = []

    def tensors(self, inputs: Tensor) -> Tensor:
        return self.refiner.sam.embed(inputs[0].permute(1, 2, 0).byte()).levels[-1]

    def label(self, image: Tensor, cam: Cam) -> Tensor:
        mask, classes = to_mask(self.refiner(image, cam)), cam.class_ids[:, None, None]
        step = -(-max(mask.shape) // _FIT_SIDE)
        before, after = (each[::step, ::step] == classes for each in (to_mask(cam), mask))
        both, either = (x.sum(dim=(1, 2)) for x in (before & after, before | after))
        self._observed.append((cam.class_ids[either > 0], (both / either)[either > 0]))
        return mask

    @torch.no_grad()
    def conclude(self) -> None:
        sums = self.fits.new_zeros(2, len(self.fits))
        for classes, ious in self._observed:
            sums[:, classes] += torch.stack([ious, torch.ones_like(ious)])
        all_reduce(sums)
        self.fits.copy_(sums[0] / sums[1].clamp_min(1))
        self.refiner.suited[1:] = self.fits[1:] >= self.least_fit


def decisions_in(checkpoint: Path) -> list[dict[str, Any]]:
    """By mask value, what `metrics.json` says of a class under `sam`."""
    state = read_checkpoint(checkpoint)["state_dict"]
    pairs = zip(state["fits"].tolist(), state["refiner.suited"].tolist(), strict=True)
    return [dict(fit=round(fit, 3), used=used) for fit, used in pairs]
