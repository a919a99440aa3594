"""The model that runs a frozen backbone once, so that later stages need not."""

import math

from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import resize
from ..ops.windows import grid_windows, zoom_of
from ..structures import Patches
from .base import Samples, StageModel
from .precision import Precision, autocast


@MODELS.register_module()
class FeatureExtractor(StageModel):
    """Gives each sample its `patches`. The backbone is a `PatchEncoder`."""

    needs_checkpoint = False

    def __init__(
        self, backbone: dict, data_preprocessor: dict | None = None, precision: Precision = "auto"
    ) -> None:
        super().__init__(data_preprocessor)
        self.backbone, self.precision = MODELS.build(backbone), precision

    def predict(self, inputs: Tensor, samples: Samples) -> Samples:
        for image, sample in zip(inputs, samples, strict=True):
            image = image[:, : sample.img_shape[0], : sample.img_shape[1]]
            zoom = zoom_of(sample.ori_shape, sample.get("tile"))
            sample.patches = self._stitched(image, zoom) if zoom > 1 else self._encoded(image)
        return samples

    def _encoded(self, image: Tensor) -> Patches:
        with autocast(self.precision, image.device):
            batch = self.backbone.encode(image[None])
        return Patches(tuple(level[0] for level in batch.levels), batch.attention[0])

    def _stitched(self, image: Tensor, zoom: float) -> Patches:
        """One fine grid for the whole image, so that its tags still speak of all of it."""
        size = (image.shape[1], image.shape[2])
        side = max(size) / zoom
        cell = math.sqrt(side * min(side, *size) / self.backbone.patches)
        grid = (max(1, round(size[0] / cell)), max(1, round(size[1] / cell)))
        levels = tuple(image.new_empty(count, *grid) for count in self.backbone.level_channels)
        whole = Patches(levels, image.new_empty(grid))
        for window in grid_windows(grid, zoom):
            part = self._encoded(image[(..., *window.scaled(grid, size).seen)])
            pairs = zip((*levels, whole.attention), (*part.levels, part.attention), strict=True)
            for target, source in pairs:
                target[(..., *window.owned)] = resize(source, window.size)[(..., *window.inner)]
        return whole
