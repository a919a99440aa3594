"""Transforms on an image's stored features, which travel as `features` [C, h, w]."""

import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from ..ranges import Count, Rate
from ..store.patches import patches_path, read_patches
from .loading import input_folder, made_earlier, stored_mask


@TRANSFORMS.register_module()
class LoadFeatures(BaseTransform):
    """What a frozen backbone saw, from the input `features`. If `optional`, there need be none.

    That is its last level or, with `all_levels`, all of them one after the other.
    """

    def __init__(
        self, folder: str | None = None, optional: bool = False, all_levels: bool = False
    ) -> None:
        self.folder, self.optional, self.all_levels = folder, optional, all_levels

    def transform(self, results: dict) -> dict:
        if self.optional and not (self.folder or "features" in results.get("inputs", ())):
            return results
        folder = input_folder(results, "features", self.folder)
        path = made_earlier(patches_path(folder, results["image_id"]))
        patches, size = read_patches(path, self.all_levels)
        return dict(results, features=patches.features, attention=patches.attention, ori_shape=size)


@TRANSFORMS.register_module()
class SamplePatches(BaseTransform):
    """`count` random patches as a grid of one row, whatever the shape of their own.

    Each takes the label of one random pixel within it, from the input `masks`. `dropout`
    is done here, not in the network, so that it too follows from the sample's own seed.
    """

    def __init__(self, count: Count, masks: str | None = None, dropout: Rate = 0) -> None:
        self.count, self.masks, self.dropout = count, masks, dropout

    def transform(self, results: dict) -> dict:
        places = np.random.random((2, 1, self.count))
        grids = results["features"].permute(1, 2, 0).numpy(), stored_mask(results, self.masks)
        features, labels = (
            grid[tuple((places * np.reshape(grid.shape[:2], (2, 1, 1))).astype(int))]
            for grid in grids
        )
        if self.dropout:
            kept = np.random.randint(256, size=features.shape, dtype=np.uint8) >= 256 * self.dropout
            features *= kept / np.float32(1 - self.dropout)
        return dict(
            results, features=torch.from_numpy(features).permute(2, 0, 1), gt_seg_map=labels
        )


@TRANSFORMS.register_module()
class RandomPatchWindow(BaseTransform):
    """A random square of `size` patches. A smaller grid is repeated to fill it."""

    def __init__(self, size: Count) -> None:
        self.size = size

    def transform(self, results: dict) -> dict:
        rows, columns = (
            (np.random.randint(max(side - self.size, 0) + 1) + np.arange(self.size)) % side
            for side in results["features"].shape[1:]
        )
        return dict(results, features=results["features"][:, rows][:, :, columns])
