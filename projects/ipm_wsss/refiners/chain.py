"""The model that turns stored seeds into masks."""

from collections.abc import Sequence
from dataclasses import replace

from mmengine.model import ModuleList
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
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
            if not len(cam.class_ids):
                set_mask(sample, to_mask(cam))
            elif zoom == 1:
                self._label_whole(image, sample)
            else:
                set_mask(sample, self._by_windows(image, cam, zoom))
        return samples

    def _label_whole(self, image: Tensor, sample: SegDataSample) -> None:
        set_mask(sample, self.label(image, sample.seeds))

    def _by_windows(self, image: Tensor, cam: Cam, zoom: float) -> Tensor:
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
        return self._mask(self._refined(image, cam))

    def _label_whole(self, image: Tensor, sample: SegDataSample) -> None:
        """Windows keep no objects, because each would number its own part of one."""
        cam = self._refined(image, sample.seeds)
        set_mask(sample, self._mask(cam))
        if cam.objects is not None:
            sample.objects = cam.objects.cpu().numpy()

    def _refined(self, image: Tensor, cam: Cam) -> Cam:
        none = cam.background if cam.background.max() <= NO_BACKGROUND else None
        for refiner in self.refiners:
            cam = refiner(image, cam)
            cam = cam if none is None else replace(cam, background=none)
        return cam

    def _mask(self, cam: Cam) -> Tensor:
        mask = to_mask(cam, self.unsure)
        return mask if self.specks else cleaned(mask)
