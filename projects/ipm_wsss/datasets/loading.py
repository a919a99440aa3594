"""Transforms that read an image, and what earlier stages stored for it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.datasets.transforms import PackSegInputs
from mmseg.registry import TRANSFORMS
from PIL import Image

from ..errors import InputError
from ..store.cams import cam_path, read_cam
from ..store.images import Pixels, read_photo
from ..store.masks import mask_path, read_mask
from ..store.patches import patches_path, read_patches
from ..store.saliency import SaliencyFolder, read_saliency
from .augmentation import rescale, resize_mask


@TRANSFORMS.register_module()
class LoadPhoto(BaseTransform):
    """The image as displayed, in MMSegmentation's BGR order, shrunk to `max_side` if larger."""

    def __init__(self, max_side: int = 512) -> None:
        self.max_side = max_side

    def transform(self, results: dict) -> dict:
        if not results.get("img_path"):  # MMSegmentation's inference functions may pass an array
            image, size = results["img"], results["img"].shape[:2]
        else:
            rgb, size = read_photo(Path(results["img_path"]), self.max_side)
            image = np.ascontiguousarray(rgb[..., ::-1])
        results.update(img=image, ori_shape=size, img_shape=image.shape[:2], seg_fields=[])
        return rescale(results, min(1, self.max_side / max(image.shape[:2])))


@TRANSFORMS.register_module()
class LoadPseudoMask(BaseTransform):
    """A mask that an earlier stage wrote to `folder`, as the training target."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def transform(self, results: dict) -> dict:
        path = made_earlier(mask_path(self.folder, results["image_id"]))
        mask = check_mask_size(read_mask(path), path, results)
        results["gt_seg_map"] = resize_mask(mask, results["img_shape"])
        results["seg_fields"].append("gt_seg_map")
        return results


@TRANSFORMS.register_module()
class LoadSaliency(BaseTransform):
    """The saliency map in `folder`, of any size, as the training target."""

    def __init__(self, folder: str) -> None:
        self.maps = SaliencyFolder(Path(folder))

    def transform(self, results: dict) -> dict:
        levels = Image.fromarray(read_saliency(self.maps.path(results["image_id"])))
        size = results["img_shape"][::-1]
        results["gt_seg_map"] = np.array(levels.resize(size, Image.Resampling.BILINEAR))
        results["seg_fields"].append("gt_seg_map")
        return results


@TRANSFORMS.register_module()
class LoadSeeds(BaseTransform):
    """The Cam that an earlier stage wrote to `folder`, with any stored `features`."""

    def __init__(self, folder: str, features: str | None = None) -> None:
        self.folder, self.features = Path(folder), features

    def transform(self, results: dict) -> dict:
        path = made_earlier(cam_path(self.folder, results["image_id"]))
        cam = read_cam(path)
        if (tuple(cam.class_ids.tolist()), cam.image_size) != (
            results["tags"],
            results["ori_shape"],
        ):
            raise InputError(f"{path} was made for other tags or another image. Make it again.")
        if self.features:
            stored = made_earlier(patches_path(Path(self.features), results["image_id"]))
            cam = replace(cam, features=read_patches(stored)[0].features)
        return dict(results, seeds=cam)


@TRANSFORMS.register_module()
class PackTaggedInputs(PackSegInputs):
    """MMSegmentation's packing, which also keeps the id, the tags, seeds and attention."""

    def __init__(self) -> None:
        ours = ("image_id", "tags", "seeds", "attention")
        super().__init__((*ours, "img_path", "ori_shape", "img_shape"))


def made_earlier(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is missing. Run the stage that writes it first.")
    return path


def check_mask_size(mask: Pixels, path: Path, results: dict) -> Pixels:
    if mask.shape != results["ori_shape"]:
        raise InputError(f"{path} is not the size of {results['img_path']}.")
    return mask
