"""From an image and its tags to a Cam, over several scales and the mirror image."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypedDict

import torch
import torch.nn.functional as F
from annotated_types import MinLen
from torch import Tensor

from ..ops.maps import normalise, resize, strided, to_mask
from ..ranges import Count, Positive, Share
from ..structures import NO_BACKGROUND, Cam
from .base import Samples, StageModel, has_background, set_mask


class SeedSettings(TypedDict, total=False):
    scales: Annotated[Sequence[Positive], MinLen(1)]
    flip: bool
    threshold: Share  # that a class must beat
    stride: Count  # of the seeds on the input
    from_minimum: bool  # whether each map's lowest value is taken off first
    mask: bool  # whether results also carry the thresholded seeds, at full size


class SeedModel(StageModel):
    """A classifier that makes seeds. Subclasses give `tensors`: maps [branches, B, C, h, w]."""

    def __init__(self, data_preprocessor: dict | None, test_cfg: Mapping[str, Any] | None) -> None:
        super().__init__(data_preprocessor)
        self.test_cfg: dict[str, Any] = dict(scales=(1.0,), flip=False, threshold=0.15, stride=4)
        self.test_cfg.update(test_cfg or {})

    def fuse(self, maps: Tensor) -> Tensor:
        """Several branches' summed maps [branches, K, h, w] -> scores [K, h, w] in 0..1."""
        raise NotImplementedError

    def evidence(self, maps: Tensor) -> Tensor:
        """What speaks for each class in the maps [branches, B, K, h, w] of an image's tags."""
        return maps.relu()

    def predict(self, inputs: Tensor, samples: Samples) -> Samples:
        for image, sample in zip(inputs, samples, strict=True):
            class_ids = torch.tensor(sample.tags, dtype=torch.long, device=image.device)
            to_beat = self.test_cfg["threshold"] if has_background(sample) else NO_BACKGROUND
            threshold = torch.tensor(float(to_beat), device=image.device)
            height, width = sample.get("img_shape", image.shape[1:])
            maps = self.summed_maps(image[None, :, :height, :width], class_ids)
            scores, difference = normalise(maps[0]), None
            if len(maps) > 1:
                classical, scores = scores, self.fuse(maps)
                difference = scores.amax(dim=0) - classical.amax(dim=0)
            size = tuple(sample.ori_shape)
            sample.cam = Cam(class_ids, scores, threshold, size, difference=difference)
            if self.test_cfg.get("mask", True):
                set_mask(sample, to_mask(sample.cam))
        return samples

    def summed_maps(self, image: Tensor, class_ids: Tensor) -> Tensor:
        """[branches, K, h, w] over all views of `image` [1, 3, H, W]."""
        grid = strided((image.shape[-2], image.shape[-1]), self.test_cfg["stride"])
        if len(class_ids) == 0:
            return image.new_zeros(1, 0, *grid)
        views = (_rescaled(image, scale) for scale in self.test_cfg["scales"])
        summed = torch.stack([resize(self.view_maps(x, class_ids), grid) for x in views]).sum(dim=0)
        if self.test_cfg.get("from_minimum"):
            summed -= summed.amin(dim=(-2, -1), keepdim=True)
        return summed

    def view_maps(self, image: Tensor, class_ids: Tensor) -> Tensor:
        """The evidence [branches, K, h, w] in `image` [1, 3, H, W] and maybe its mirror."""
        flip = self.test_cfg["flip"]
        views = torch.cat([image, image.flip(-1)]) if flip else image
        maps = self.evidence(self.tensors(views)[:, :, class_ids - 1])
        return maps[:, 0] + maps[:, 1].flip(-1) if flip else maps[:, 0]


def tag_vectors(samples: Samples, like: Tensor) -> Tensor:
    """0/1 [B, C] for maps `like` [..., C, h, w]."""
    tags = torch.zeros(len(samples), like.shape[-3])
    for row, sample in zip(tags, samples, strict=True):
        row[[tag - 1 for tag in sample.tags]] = 1
    return tags.to(like.device, non_blocking=True)


def _rescaled(image: Tensor, scale: float) -> Tensor:
    size = [max(1, round(side * scale)) for side in image.shape[-2:]]
    return image if scale == 1 else F.interpolate(image, size, mode="bicubic", antialias=True)
