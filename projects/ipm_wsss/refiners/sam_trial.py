"""Decides for each class whether Segment Anything's regions fit it. It reads no true mask."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import all_reduce
from mmseg.registry import MODELS
from torch import Tensor, nn

from ..ops.contrast import colour_moments, contrasts
from ..ops.maps import to_mask
from ..ranges import NonNegative, Share
from ..store.weights import read_checkpoint
from ..structures import Cam
from .chain import RefinerChain

_GRID = (128, 128)


@MODELS.register_module()
class SamTrial(RefinerChain):
    """A class's fit is the mean IoU of its masks before and after the `refiner`, a `SamRefiner`.

    SAM finds an object where its mask is, and only trims that. At a crack or a stain it finds the
    surface beneath, and the mask vanishes or floods. `refiners` make the masks from the seeds.
    A class whose colour has over `most_contrast` to its rim is left alone too. Its pixels give
    a finer outline than SAM's grid can. So are all classes without a background, which are areas
    and not objects. A `least_fit` of 0 leaves none alone.
    """

    contrasts: Tensor

    def __init__(
        self,
        refiners: dict[str, dict],
        refiner: dict,
        least_fit: Share = 0.6,
        most_contrast: NonNegative = 1.4,
        has_background: bool = True,
    ) -> None:
        super().__init__(refiners, list(refiners))
        self.refiner, self.least_fit = MODELS.build(refiner), least_fit
        self.most_contrast, self.has_background = most_contrast, has_background
        # A parameter, because MMEngine's optimiser and DDP each want one.
        self.fits = nn.Parameter(torch.zeros(len(self.refiner.suited)))
        self.register_buffer("contrasts", torch.zeros(len(self.fits)))
        self._observed: list[tuple[Tensor, Tensor, Tensor]] = []

    def tensors(self, inputs: Tensor) -> Tensor:
        return self.refiner.sam.embed(inputs[0].permute(1, 2, 0).byte()).levels[-1]

    def _refined(self, image: Tensor, cam: Cam) -> Cam:
        cam = super()._refined(image, cam)
        refined, classes = self.refiner(image, cam), cam.class_ids[:, None, None]
        before, after = (to_mask(replace(x, image_size=_GRID)) == classes for x in (cam, refined))
        both, either = (x.sum(dim=(1, 2)) for x in (before & after, before | after))
        seen, colours = either > 0, colour_moments(image, before)
        self._observed.append((cam.class_ids[seen], (both / either)[seen], colours[seen]))
        return refined

    @torch.no_grad()
    def conclude(self) -> None:
        sums = self.fits.new_zeros(2, len(self.fits))
        moments = self.fits.new_zeros(len(self.fits), 2, 4, 4)
        for classes, ious, colours in self._observed:
            sums[:, classes] += torch.stack([ious, torch.ones_like(ious)])
            moments[classes] += colours
        all_reduce(sums)
        all_reduce(moments)
        self.fits.copy_(sums[0] / sums[1].clamp_min(1))
        self.contrasts.copy_(contrasts(moments))
        suited = (self.fits >= self.least_fit) & (self.contrasts <= self.most_contrast)
        self.refiner.suited[1:] = suited[1:] & self.has_background if self.least_fit else True


def decisions_in(checkpoint: Path) -> list[dict[str, Any]]:
    """By mask value, what `metrics.json` says of a class under `sam`."""
    state = read_checkpoint(checkpoint)["state_dict"]
    rows = zip(*(state[k].tolist() for k in ("fits", "contrasts", "refiner.suited")), strict=True)
    return [dict(fit=round(fit, 3), contrast=round(c, 2), used=used) for fit, c, used in rows]
