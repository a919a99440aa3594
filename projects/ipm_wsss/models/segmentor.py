"""What our MMSegmentation segmentors share: the way from coarse logits to a mask."""

from typing import Literal, TypedDict

import torch.nn.functional as F
from mmengine.config import ConfigDict
from mmseg.models.segmentors import EncoderDecoder
from mmseg.structures import SegDataSample
from torch import Tensor

from ..ops.crf import CrfSettings, dense_crf
from ..ops.maps import best_labels, resize, shrink_photo
from ..ranges import Count, NonNegative
from .base import Samples, set_mask

_CONTENDER_LOG_ODDS = -3.0
_FLIPPED_AXES = dict(horizontal=(-1,), vertical=(-2,), diagonal=(-2, -1))


class SegmentorSettings(TypedDict, total=False):
    mode: Literal["whole", "slide"]  # this and the next two are MMSegmentation's
    crop_size: tuple[Count, Count]
    stride: tuple[Count, Count]
    mirror: NonNegative | None  # the relative size of a mirrored copy whose logits are averaged in
    crf: CrfSettings | None
    crf_side: Count  # a larger image is shrunk to this for the CRF
    logits: bool  # whether results carry `seg_logits`, which is large: every class at full size


class CrfSegmentor(EncoderDecoder):
    """Subclasses give `view_logits`: logits on any grid that spans the image."""

    def __init__(self, test_cfg: SegmentorSettings | None, **arguments: object) -> None:
        defaults = dict(mode="whole", mirror=None, crf=None, crf_side=512, logits=True)
        super().__init__(test_cfg=ConfigDict(defaults | dict(test_cfg or {})), **arguments)
        if self.test_cfg.mode == "slide" and not {"crop_size", "stride"} <= self.test_cfg.keys():
            raise ValueError("test_cfg.mode=slide needs a crop_size and a stride")

    def _forward(self, inputs: Tensor, data_samples: Samples | None = None) -> Tensor:
        logits = self.view_logits(inputs)
        if not self.test_cfg.mirror:
            return logits
        percent = round(100 * self.test_cfg.mirror)  # whole numbers keep exported sizes variable
        size = [(side * percent + 99) // 100 for side in inputs.shape[-2:]]
        copy = F.interpolate(inputs.flip(-1), size, mode="bicubic", antialias=True)
        return (logits + resize(self.view_logits(copy).flip(-1), logits.shape[-2:])) / 2

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        return resize(self._forward(inputs), (inputs.shape[-2], inputs.shape[-1]))

    def inference(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        if self.test_cfg.crf is None:
            return super().inference(inputs, batch_img_metas)
        size = (inputs.shape[-2], inputs.shape[-1])
        marginals = inputs.new_zeros(len(inputs), self.num_classes, *size)
        batch = zip(inputs, self._coarse_logits(inputs, batch_img_metas), marginals, strict=True)
        for image, logits, result in batch:
            values, scores = self._contenders(image, logits)
            result[values] = resize(scores, size)
        return marginals.clamp_min(1e-12).log()

    def predict(self, inputs: Tensor, data_samples: Samples | None = None) -> Samples:
        if self.test_cfg.logits or data_samples is None:
            return super().predict(inputs, data_samples)
        for image, sample in zip(inputs, data_samples, strict=True):
            left, right, top, bottom = sample.get("img_padding_size", (0, 0, 0, 0))
            image = image[:, top : image.shape[1] - bottom, left : image.shape[2] - right]
            logits = self._sample_logits(image, sample)
            values, probs = self._contenders(image, logits)
            if sample.get("flip"):
                probs = probs.flip(_FLIPPED_AXES[sample.flip_direction])
            sample.class_scores = (values, probs)
            set_mask(sample, best_labels(values, probs, sample.ori_shape))
        return data_samples

    def _sample_logits(self, image: Tensor, sample: SegDataSample) -> Tensor:
        return self._coarse_logits(image[None], [sample.metainfo])[0]

    def _coarse_logits(self, inputs: Tensor, metas: list[dict]) -> Tensor:
        whole = self.test_cfg.mode == "whole"
        return self._forward(inputs) if whole else self.slide_inference(inputs, metas)

    def _contenders(self, image: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
        """The mask values that come near winning a pixel, and their scores. Most never do."""
        near = (logits - logits.amax(dim=0)).amax(dim=(1, 2)) > _CONTENDER_LOG_ODDS
        values, scores = near.nonzero()[:, 0], logits[near]
        if self.test_cfg.crf is None:
            return values, scores.softmax(dim=0)
        colours = image * self.data_preprocessor.std + self.data_preprocessor.mean
        photo = colours.round().clamp(0, 255).byte().permute(1, 2, 0)
        photo = shrink_photo(photo, self.test_cfg.crf_side)
        probs = resize(scores, (photo.shape[0], photo.shape[1])).softmax(dim=0)
        return values, dense_crf(photo, probs, **self.test_cfg.crf)
