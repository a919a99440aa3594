"""The model that runs a frozen backbone once, so that later stages need not."""

import math
from collections.abc import Sequence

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

    needs_checkpoint, suits_mps = False, True
    gpu_batch = 32  # a CPU takes one image for each core instead

    def __init__(
        self, backbone: dict, data_preprocessor: dict | None = None, precision: Precision = "auto"
    ) -> None:
        super().__init__(data_preprocessor)
        self.backbone, self.precision = MODELS.build(backbone), precision

    def predict(self, inputs: Tensor, samples: Samples) -> Samples:
        images, whole = [], []
        for image, sample in zip(inputs, samples, strict=True):
            image = image[:, : sample.img_shape[0], : sample.img_shape[1]]
            if (zoom := zoom_of(sample.ori_shape, sample.get("tile"))) > 1:
                sample.patches = self._stitched(image, zoom)
            else:
                images.append(image)
                whole.append(sample)
        for sample, patches in zip(whole, self._encoded(images), strict=True):
            sample.patches = patches
        return samples

    def _encoded(self, images: Sequence[Tensor]) -> list[Patches]:
        with autocast(self.precision, next(self.parameters()).device):
            return self.backbone.encode_each(images)

    def _stitched(self, image: Tensor, zoom: float) -> Patches:
        """One fine grid for the whole image, so that its tags still speak of all of it."""
        size = (image.shape[1], image.shape[2])
        side = max(size) / zoom
        cell = math.sqrt(side * min(side, *size) / self.backbone.patches)
        grid = (max(1, round(size[0] / cell)), max(1, round(size[1] / cell)))
        levels = tuple(image.new_empty(count, *grid) for count in self.backbone.level_channels)
        whole = Patches(levels, image.new_empty(grid))
        for window in grid_windows(grid, zoom):
            (part,) = self._encoded([image[(..., *window.scaled(grid, size).seen)]])
            pairs = zip((*levels, whole.attention), (*part.levels, part.attention), strict=True)
            for target, source in pairs:
                target[(..., *window.owned)] = resize(source, window.size)[(..., *window.inner)]
        return whole
