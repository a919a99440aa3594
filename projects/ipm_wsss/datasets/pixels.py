"""Single pixels of an image, as the training samples of a `DetailHead`."""

import numpy as np
import torch
import torch.nn.functional as F
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from numpy.typing import NDArray
from torch import Tensor

from ..ops.colours import colour_features
from ..ranges import Count, Rate
from ..store.images import Pixels
from ..structures import IGNORE
from .loading import shrunk_mask


@TRANSFORMS.register_module()
class SamplePixels(BaseTransform):
    """`count` random pixels as a grid of one row: their features, then their colours.

    Labels come from the input `masks`. A label that is rare in the image is drawn more often,
    and `pixel_areas` is the share of the image that each pixel stands for. `dropout` is done
    here, not in the network, so that it too follows from the sample's own seed.
    """

    def __init__(self, count: Count, masks: str | None = None, dropout: Rate = 0) -> None:
        self.count, self.masks, self.dropout = count, masks, dropout

    def transform(self, results: dict) -> dict:
        return sampled_pixels(results, shrunk_mask(results, self.masks), self.count, self.dropout)


def sampled_pixels(results: dict, mask: Pixels, count: int, dropout: float = 0) -> dict:
    """The `mask` spans the photo, and may be of any size."""
    places, areas = _draw(mask, count)
    middles = (np.stack(np.divmod(places, mask.shape[1]), axis=1) + 0.5) / mask.shape
    centres = torch.from_numpy(middles).float()
    rgb = torch.from_numpy(np.ascontiguousarray(results.pop("img").transpose(2, 0, 1)[::-1]))
    colours = colour_features(rgb[None].float(), 2 * centres.flip(1)[None, None] - 1)[0, :, 0].T
    features = _interpolated(results["features"], centres)
    if dropout:
        kept = np.random.random(features.shape[1]) >= dropout
        features *= torch.from_numpy(kept) / (1 - dropout)
    del results["img_shape"]
    return dict(
        results,
        features=torch.cat([features, colours], dim=1).T[:, None],
        mean_feature=results["features"].permute(1, 2, 0).flatten(0, 1).mean(dim=0),
        gt_seg_map=mask.reshape(1, -1)[:, places],
        pixel_areas=torch.from_numpy(areas[None]).float(),
    )


def _draw(mask: Pixels, count: int) -> tuple[NDArray, NDArray]:
    """Places in the flattened mask. A label's chance is the root of its area."""
    flat = mask.ravel()
    sizes = np.bincount(flat, minlength=IGNORE + 1)
    chances = np.sqrt(sizes)
    chances[IGNORE] = sizes[IGNORE] == len(flat)  # it is drawn only if there is nothing else
    counts = np.random.multinomial(count, chances := chances / chances.sum())
    drawn = np.flatnonzero(counts)
    places = np.concatenate([np.random.choice(np.flatnonzero(flat == v), counts[v]) for v in drawn])
    return places, sizes[flat[places]] / len(flat) / chances[flat[places]]


def _interpolated(features: Tensor, centres: Tensor) -> Tensor:
    """[P, C] from [C, h, w] at `centres` [P, 2], which are shares of its height and width."""
    last = torch.tensor(features.shape[1:]) - 1
    cells = (centres * (last + 1) - 0.5).clamp_min(0)
    corners = cells.long()[:, None] + torch.tensor([[0, 0], [0, 1], [1, 0], [1, 1]])
    weights = (1 - (cells[:, None] - corners).abs()).prod(dim=2)
    rows, columns = corners.minimum(last).unbind(dim=2)
    table, indices = features.permute(1, 2, 0).flatten(0, 1), rows * features.shape[2] + columns
    return F.embedding_bag(indices, table, mode="sum", per_sample_weights=weights)
