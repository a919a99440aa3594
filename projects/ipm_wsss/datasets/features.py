"""Transforms that put an image's stored features in the place of the image."""

from pathlib import Path

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from ..store.masks import mask_path, read_mask
from ..store.patches import patches_path, read_patches
from .loading import check_mask_size, made_earlier


@TRANSFORMS.register_module()
class LoadFeatures(BaseTransform):
    """What the `features` stage wrote to `folder`, as `img` [h, w, C] and `attention` [h, w]."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def transform(self, results: dict) -> dict:
        patches, size = read_patches(made_earlier(patches_path(self.folder, results["image_id"])))
        features = patches.features.permute(1, 2, 0).numpy()
        results.update(img=features, img_shape=features.shape[:2], ori_shape=size, seg_fields=[])
        return dict(results, attention=patches.attention)


@TRANSFORMS.register_module()
class SamplePatches(BaseTransform):
    """`count` random patches as an image of one row, whatever the shape of their grid.

    Each takes the label of one random pixel within it, from the folder `masks`. `dropout`
    is done here, not in the network, so that it too follows from the sample's own seed.
    """

    def __init__(self, count: int, masks: str, dropout: float = 0) -> None:
        self.count, self.masks, self.dropout = count, Path(masks), dropout

    def transform(self, results: dict) -> dict:
        path = made_earlier(mask_path(self.masks, results["image_id"]))
        mask = check_mask_size(read_mask(path), path, results)
        places = np.random.random((2, 1, self.count))
        for key, array in (("img", results["img"]), ("gt_seg_map", mask)):
            rows, columns = (places * np.reshape(array.shape[:2], (2, 1, 1))).astype(int)
            results[key] = array[rows, columns]
        if self.dropout:
            kept = (
                np.random.randint(256, size=results["img"].shape, dtype=np.uint8)
                >= 256 * self.dropout
            )
            results["img"] *= kept / np.float32(1 - self.dropout)
        return dict(results, img_shape=(1, self.count), seg_fields=["gt_seg_map"])


@TRANSFORMS.register_module()
class RandomPatchWindow(BaseTransform):
    """A random square of `size` patches. A smaller grid is repeated to fill it."""

    def __init__(self, size: int) -> None:
        self.size = size

    def transform(self, results: dict) -> dict:
        rows, columns = (
            (np.random.randint(max(side - self.size, 0) + 1) + np.arange(self.size)) % side
            for side in results["img_shape"]
        )
        return dict(results, img=results["img"][rows][:, columns], img_shape=(self.size, self.size))
