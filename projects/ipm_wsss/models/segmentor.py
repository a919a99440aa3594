"""What our MMSegmentation segmentors share: the way from coarse logits to a mask."""

from typing import Literal, TypedDict

import torch.nn.functional as F
from mmengine.config import ConfigDict
from mmseg.models.segmentors import EncoderDecoder
from mmseg.structures import SegDataSample
from torch import Tensor

from ..ops.maps import best_labels, cleaned, resize, shrink_photo
from ..ops.snap import SnapSettings, snap_to_edges
from ..ranges import Count, NonNegative, Share
from ..structures import Size
from .base import Samples, set_mask
from .tiled import predict_in_tiles

_CONTENDER_LOG_ODDS = -3.0
_IMPOSSIBLE = -1e4
_FLIPPED_AXES = dict(horizontal=(-1,), vertical=(-2,), diagonal=(-2, -1))


class SegmentorSettings(TypedDict, total=False):
    mode: Literal["whole", "slide"]  # this and the next two are MMSegmentation's
    crop_size: tuple[Count, Count]
    stride: tuple[Count, Count]
    mirror: NonNegative | None  # the relative size of a mirrored copy whose logits are averaged in
    crf: SnapSettings | None
    crf_side: Count  # a larger image is shrunk to this for the CRF
    logits: bool  # whether results carry `seg_logits`, which is large: every class at full size
    tile: Count | None  # a larger image is predicted in windows of this side
    least_peak: Share  # a class is left out unless some pixel has this probability of it
    specks: bool  # whether tiny regions stay. Results with `logits` always keep them
    has_background: bool  # without one, 0 is never predicted


class CrfSegmentor(EncoderDecoder):
    """Subclasses give `view_logits`: logits on any grid that spans the image."""

    suits_mps = True

    def __init__(self, test_cfg: SegmentorSettings | None, **arguments: object) -> None:
        defaults = dict(mode="whole", mirror=None, crf=None, crf_side=512, logits=True)
        defaults |= dict(tile=None, least_peak=0, specks=True, has_background=True)
        super().__init__(test_cfg=ConfigDict(defaults | dict(test_cfg or {})), **arguments)
        if self.test_cfg.mode == "slide" and not {"crop_size", "stride"} <= self.test_cfg.keys():
            raise ValueError("test_cfg.mode=slide needs a crop_size and a stride")

    def _forward(self, inputs: Tensor, data_samples: Samples | None = None) -> Tensor:
        logits = self.possible(self.view_logits(inputs))
        if not self.test_cfg.mirror:
            return logits
        percent = round(100 * self.test_cfg.mirror)  # whole numbers keep exported sizes variable
        size = [(side * percent + 99) // 100 for side in inputs.shape[-2:]]
        grid = (logits.shape[-2], logits.shape[-1])
        copy = F.interpolate(inputs.flip(-1), size, mode="bicubic", antialias=True)
        return (logits + resize(self.view_logits(copy).flip(-1), grid)) / 2

    def possible(self, logits: Tensor) -> Tensor:
        """[..., classes, h, w], where the background cannot win unless there is one."""
        if self.test_cfg.has_background:
            return logits
        return F.pad(logits[..., 1:, :, :], (0, 0, 0, 0, 1, 0), value=_IMPOSSIBLE)

    def colours_of(self, inputs: Tensor) -> Tensor:
        """From 0 to 255 again."""
        return inputs * self.data_preprocessor.std + self.data_preprocessor.mean

    def photo_of(self, image: Tensor) -> Tensor:
        """uint8 RGB [H, W, 3] from one input."""
        return self.colours_of(image).round().clamp(0, 255).byte().permute(1, 2, 0)

    def encode_decode(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        return resize(self._forward(inputs), (inputs.shape[-2], inputs.shape[-1]))

    def inference(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        if self.test_cfg.crf is None:
            return super().inference(inputs, batch_img_metas)
        return self.contenders_logits(inputs, batch_img_metas)

    def contenders_logits(self, inputs: Tensor, batch_img_metas: list[dict]) -> Tensor:
        """The scores of `_contenders`, as logits of all classes at the inputs' size."""
        size = (inputs.shape[-2], inputs.shape[-1])
        marginals = inputs.new_zeros(len(inputs), self.num_classes, *size)
        batch = zip(inputs, self._coarse_logits(inputs, batch_img_metas), marginals, strict=True)
        for image, logits, result in batch:
            values, scores = self._contenders(image, logits)
            result[values] = resize(scores, size)
        return marginals.clamp_min(1e-12).log()

    def predict(self, inputs: Tensor, data_samples: Samples | None = None) -> Samples:
        if data_samples is None or (self.test_cfg.logits and not self.test_cfg.tile):
            return super().predict(inputs, data_samples)
        for image, sample in zip(inputs, data_samples, strict=True):
            left, right, top, bottom = sample.get("img_padding_size", (0, 0, 0, 0))
            image = image[:, top : image.shape[1] - bottom, left : image.shape[2] - right]
            tile = self.test_cfg.tile or self.tile_for(image, sample)
            if tile and tile < max(sample.ori_shape):
                mask, sample.class_scores = predict_in_tiles(self, sample, tile, max(image.shape))
            else:
                values, probs = self.class_scores(image, sample)
                if sample.get("flip"):
                    probs = probs.flip(_FLIPPED_AXES[sample.flip_direction])
                sample.class_scores = (values, probs)
                mask = self.mask_of(values, probs, sample.ori_shape)
            set_mask(sample, mask)
        return data_samples

    def tile_for(self, image: Tensor, sample: SegDataSample) -> int | None:
        """The side of the windows that the image needs, where `test_cfg` gives none."""
        return None

    def class_scores(self, image: Tensor, sample: SegDataSample) -> tuple[Tensor, Tensor]:
        """The mask values that may be in the image, and their coarse probabilities."""
        return self._contenders(image, self._sample_logits(image, sample))

    def mask_of(self, values: Tensor, probs: Tensor, size: Size) -> Tensor:
        mask = best_labels(values, probs, size)
        return mask if self.test_cfg.specks else cleaned(mask)

    def _sample_logits(self, image: Tensor, sample: SegDataSample) -> Tensor:
        return self._coarse_logits(image[None], [sample.metainfo])[0]

    def _coarse_logits(self, inputs: Tensor, metas: list[dict]) -> Tensor:
        whole = self.test_cfg.mode == "whole"
        return self._forward(inputs) if whole else self.slide_inference(inputs, metas)

    def contending(self, logits: Tensor) -> Tensor:
        """bool [classes]: those that come near winning a pixel of `logits`. Most never do."""
        near = (logits - logits.amax(dim=0)).amax(dim=(1, 2)) > _CONTENDER_LOG_ODDS
        if not self.test_cfg.least_peak:
            return near
        peaks = logits.softmax(dim=0).amax(dim=(1, 2))
        if self.test_cfg.has_background:  # it takes the pixels of those that are left out
            peaks = F.pad(peaks[1:], (1, 0), value=1.0)
        return peaks >= peaks.amax(dim=0).clamp(max=self.test_cfg.least_peak)

    def refined(self, image: Tensor, values: Tensor, logits: Tensor) -> Tensor:
        """The logits of the mask `values` as the CRF gets them, on any grid."""
        return logits

    def _contenders(self, image: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
        """The mask values that are `contending`, and their scores."""
        near = self.contending(logits)
        values = near.nonzero()[:, 0]
        scores = self.refined(image, values, logits[near])
        if self.test_cfg.crf is None:
            return values, scores.softmax(dim=0)
        photo = shrink_photo(self.photo_of(image), self.test_cfg.crf_side)
        scores = resize(scores, (photo.shape[0], photo.shape[1]))
        return values, snap_to_edges(photo, scores, **self.test_cfg.crf)
