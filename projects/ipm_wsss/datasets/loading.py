"""Transforms that read an image, and what earlier stages stored for it."""

from pathlib import Path

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.datasets.transforms import PackSegInputs
from mmseg.registry import TRANSFORMS

from ..errors import InputError
from ..store.cams import cam_path, read_cam
from ..store.images import mask_path, read_mask, read_photo
from .augmentation import rescale, resize_mask


@TRANSFORMS.register_module()
class LoadPhoto(BaseTransform):
    """The image as displayed, in MMSegmentation's BGR order, shrunk to `max_side` if larger."""

    def __init__(self, max_side: int = 512) -> None:
        self.max_side = max_side

    def transform(self, results: dict) -> dict:
        if "img" not in results:  # MMSegmentation's inference functions may pass an array
            results["img"] = np.ascontiguousarray(read_photo(Path(results["img_path"]))[..., ::-1])
        size = results["img"].shape[:2]
        results.update(ori_shape=size, img_shape=size, seg_fields=[])
        return rescale(results, min(1, self.max_side / max(size)))


@TRANSFORMS.register_module()
class LoadPseudoMask(BaseTransform):
    """A mask that an earlier stage wrote to `folder`, as the training target."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def transform(self, results: dict) -> dict:
        path = _made_earlier(mask_path(self.folder, results["image_id"]))
        mask = read_mask(path)
        if mask.shape != results["ori_shape"]:
            raise InputError(f"{path} is not the size of {results['img_path']}.")
        results["gt_seg_map"] = resize_mask(mask, results["img_shape"])
        results["seg_fields"].append("gt_seg_map")
        return results


@TRANSFORMS.register_module()
class LoadSeeds(BaseTransform):
    """The Cam that an earlier stage wrote to `folder`."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def transform(self, results: dict) -> dict:
        path = _made_earlier(cam_path(self.folder, results["image_id"]))
        cam = results["seeds"] = read_cam(path)
        if (tuple(cam.class_ids.tolist()), cam.image_size) != (
            results["tags"],
            results["ori_shape"],
        ):
            raise InputError(f"{path} was made for other tags or another image. Make it again.")
        return results


@TRANSFORMS.register_module()
class PackTaggedInputs(PackSegInputs):
    """MMSegmentation's packing, which also keeps the id, the tags and any seeds."""

    def __init__(self) -> None:
        super().__init__(("image_id", "img_path", "tags", "seeds", "ori_shape", "img_shape"))


def _made_earlier(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is missing. Run the stage that writes it first.")
    return path
