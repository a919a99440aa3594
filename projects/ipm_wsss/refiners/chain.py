"""The model that turns stored seeds into masks."""

from collections.abc import Sequence
from dataclasses import replace

from mmengine.model import ModuleList
from mmseg.registry import MODELS
from torch import Tensor

from ..errors import unknown
from ..models.base import Samples, StageModel, set_mask
from ..ops.maps import cleaned, to_mask
from ..ops.windows import grid_windows, zoom_of
from ..ranges import Share
from ..structures import NO_BACKGROUND, Cam


class SeedLabeller(StageModel):
    """Reads each sample's seeds, and needs no checkpoint. Subclasses give `label`."""

    needs_checkpoint = False

    def predict(self, inputs: Sequence[Tensor], samples: Samples) -> Samples:
        for bgr, sample in zip(inputs, samples, strict=True):
            cam = sample.seeds
            image = bgr.permute(1, 2, 0).flip(-1)
            zoom = zoom_of(cam.image_size, sample.get("tile"))
            set_mask(
                sample, self._by_windows(image, cam, zoom) if len(cam.class_ids) else to_mask(cam)
            )
        return samples

    def _by_windows(self, image: Tensor, cam: Cam, zoom: float) -> Tensor:
        if zoom == 1:
            return self.label(image, cam)
        mask, grid = image.new_empty(cam.image_size), (cam.scores.shape[1], cam.scores.shape[2])
        for cells in grid_windows(grid, zoom):
            pixels = cells.scaled(grid, cam.image_size)
            part = replace(
                cam,
                scores=cam.scores[(..., *cells.seen)],
                features=None if cam.features is None else cam.features[(..., *cells.seen)],
                image_size=pixels.size,
            )
            photo = image[cells.scaled(grid, (image.shape[0], image.shape[1])).seen]
            mask[pixels.owned] = self.label(photo, part)[pixels.inner]
        return mask


@MODELS.register_module()
class RefinerChain(SeedLabeller):
    """Applies those of `refiners` that `order` names, then takes each pixel's best score.

    A pixel whose best score leads the second by less than `unsure` is 255. Without `specks`,
    tiny regions take the value around them.
    """

    def __init__(
        self,
        refiners: dict[str, dict],
        order: Sequence[str] | str,
        unsure: Share = 0,
        specks: bool = True,
    ) -> None:
        super().__init__()
        self.unsure, self.specks = unsure, specks
        order = [order] if isinstance(order, str) else order  # as --cfg-options parses one name
        for name in order:
            if name not in refiners:
                raise unknown("refiner", name, refiners)
        self.refiners = ModuleList([MODELS.build(refiners[name]) for name in order])

    def label(self, image: Tensor, cam: Cam) -> Tensor:
        none = cam.background if cam.background.max() <= NO_BACKGROUND else None
        for refiner in self.refiners:
            cam = refiner(image, cam)
            cam = cam if none is None else replace(cam, background=none)
        mask = to_mask(cam, self.unsure)
        return mask if self.specks else cleaned(mask)
