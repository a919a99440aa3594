"""A segmentor's prediction window by window, for an image that is too large to be seen whole."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmseg.structures import SegDataSample
from torch import Tensor

from ..ops.maps import resize, shrink_photo
from ..ops.windows import windows
from ..store.images import Pixels, read_photo

_SCORES_SIDE = 512


def predict_in_tiles(
    segmentor: Any, sample: SegDataSample, tile: int, working_side: int
) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    """The mask, and the mask values with their coarse probabilities.

    Only the photo's bytes and the mask are held at full size. A window is shrunk to `working_side`.
    """
    photo, size = original_of(sample), tuple(sample.ori_shape)
    device = segmentor.data_preprocessor.device
    coarse = tuple(-(-side * min(_SCORES_SIDE, max(size)) // max(size)) for side in size)
    mask = torch.empty(size, dtype=torch.uint8, device=device)
    scores = torch.zeros(segmentor.num_classes, *coarse, device=device)
    for window in windows(size, tile):
        image = prepared(segmentor, photo[window.seen], working_side)
        view = SegDataSample(metainfo=dict(ori_shape=window.size, img_shape=image.shape[1:]))
        values, probs = segmentor.class_scores(image, view)
        mask[window.owned] = segmentor.mask_of(values, probs, window.size)[window.inner]
        cells = window.scaled(size, coarse)
        owned = scores[(..., *cells.owned)].zero_()
        owned[values] = resize(probs, cells.size)[(..., *cells.inner)]
    values = scores.flatten(1).any(dim=1).nonzero()[:, 0]
    return mask, (values, scores[values])


def original_of(sample: SegDataSample) -> Pixels:
    """RGB [H, W, 3], from before `LoadPhoto` shrank it."""
    if "original" in sample:
        return sample.original[..., ::-1]
    return read_photo(Path(sample.img_path))[0]


def prepared(segmentor: Any, rgb: Pixels, max_side: int) -> Tensor:
    """The network's input [3, h, w]."""
    photo = shrink_photo(torch.from_numpy(np.ascontiguousarray(rgb)), max_side)
    return segmentor.data_preprocessor(dict(inputs=[photo.permute(2, 0, 1).flip(0)]))["inputs"][0]
