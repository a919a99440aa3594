"""Transforms that read an image, and what earlier stages stored for it."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmengine.structures import PixelData
from mmseg.datasets.transforms import PackSegInputs
from mmseg.registry import TRANSFORMS
from PIL import Image

from ..errors import InputError
from ..ops.windows import zoom_of
from ..ranges import Count
from ..store.cams import cam_path, read_cam
from ..store.files import reading
from ..store.images import Pixels, read_photo
from ..store.masks import mask_path, read_mask
from ..store.patches import patches_path, read_patches
from ..store.saliency import SaliencyFolder, read_saliency
from ..structures import Size
from .augmentation import rescale, resize_mask

_CARRIED = ("features", "attention", "seeds", "pixel_areas", "mean_feature", "original")
_REMEMBERED_SIDE, _REMEMBERED_PHOTOS = 256, 2048  # 540 MB at most, with their masks


@TRANSFORMS.register_module()
class LoadPhoto(BaseTransform):
    """The image as displayed, in MMSegmentation's BGR order, shrunk to `max_side` if larger.

    Where the data set has a `tile`, that limit is for each tile, unless the image is `whole`.
    """

    def __init__(self, max_side: Count = 512, whole: bool = False) -> None:
        self.max_side, self.whole = max_side, whole

    def transform(self, results: dict) -> dict:
        tile = None if self.whole else results.get("tile")
        if not results.get("img_path"):  # MMSegmentation's inference functions may pass an array
            results["original"], size = results["img"], results["img"].shape[:2]
            image = _shrunk(results["img"], self.max_side * zoom_of(size, tile))
        else:
            path = Path(results["img_path"])
            if tile or self.max_side > _REMEMBERED_SIDE:
                rgb, size = _read_shrunk(path, self.max_side, tile)
            else:
                rgb, size = _remembered(path, self.max_side, _version(path))
            image = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), np.uint8)
        results.update(img=image, ori_shape=size, img_shape=image.shape[:2], seg_fields=[])
        return results


def _read_shrunk(path: Path, max_side: int, tile: int | None = None) -> tuple[Pixels, Size]:
    image, size = read_photo(path, None if tile else max_side)
    return _shrunk(image, max_side * zoom_of(size, tile)), size


@lru_cache(maxsize=_REMEMBERED_PHOTOS)
def _remembered(path: Path, max_side: int, version: object) -> tuple[Pixels, Size]:
    """A light stage would spend half of every epoch on decoding the same small photos."""
    return _read_shrunk(path, max_side)


def _version(path: Path) -> tuple[int, ...]:
    with reading(path):
        status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns


def _shrunk(image: Pixels, max_side: float) -> Pixels:
    return rescale(dict(img=image, seg_fields=[]), min(1, max_side / max(image.shape[:2])))["img"]


@TRANSFORMS.register_module()
class LoadPseudoMask(BaseTransform):
    """The input `masks`, as the training target."""

    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder

    def transform(self, results: dict) -> dict:
        results["gt_seg_map"] = shrunk_mask(results, self.folder).copy()
        results["seg_fields"].append("gt_seg_map")
        return results


@TRANSFORMS.register_module()
class LoadSaliency(BaseTransform):
    """The input `saliency`, whose maps may be of any size."""

    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder
        self._maps: SaliencyFolder | None = None

    def transform(self, results: dict) -> dict:
        self._maps = self._maps or SaliencyFolder(input_folder(results, "saliency", self.folder))
        levels = Image.fromarray(read_saliency(self._maps.path(results["image_id"])))
        size = results["img_shape"][::-1]
        results["saliency"] = np.array(levels.resize(size, Image.Resampling.BILINEAR))
        results["seg_fields"].append("saliency")
        return results


@TRANSFORMS.register_module()
class LoadSeeds(BaseTransform):
    """The Cam in the input `seeds`. It carries the input `features`, if there is one."""

    def __init__(
        self, folder: str | None = None, features: str | None = None, all_levels: bool = False
    ) -> None:
        self.folder, self.features, self.all_levels = folder, features, all_levels

    def transform(self, results: dict) -> dict:
        image_id = results["image_id"]
        path = made_earlier(cam_path(input_folder(results, "seeds", self.folder), image_id))
        cam = read_cam(path)
        made_for = (tuple(cam.class_ids.tolist()), cam.image_size)
        if made_for != (results["tags"], results["ori_shape"]):
            raise InputError(f"{path} was made for other tags or another image. Make it again.")
        if features := self.features or results.get("inputs", {}).get("features"):
            stored = made_earlier(patches_path(Path(features), image_id))
            cam = replace(cam, features=read_patches(stored, self.all_levels)[0].features)
        return dict(results, seeds=cam)


@TRANSFORMS.register_module()
class PackTaggedInputs(PackSegInputs):
    """MMSegmentation's packing, which also keeps the id, the tags and what stages stored.

    Where no photo was loaded, the stored features are the model's input.
    """

    def __init__(self) -> None:
        ours = ("image_id", "tags", "has_background", "tile", "lesson")
        super().__init__((*ours, "img_path", "ori_shape", "img_shape", "flip", "flip_direction"))

    def transform(self, results: dict) -> dict:
        packed = super().transform(results)
        sample = packed["data_samples"]
        sample.set_data({key: results[key] for key in _CARRIED if key in results})
        if "saliency" in results:
            sample.saliency = PixelData(data=torch.tensor(results["saliency"][None].copy()))
        if "inputs" not in packed:
            packed["inputs"] = results["features"]
        return packed


def input_folder(results: dict, name: str, given: str | None) -> Path:
    """The folder that a transform was `given`, or else the data set's input of that name."""
    folder = given or results.get("inputs", {}).get(name)
    if not folder:
        raise InputError(f"The pipeline reads {name}, but the data set's `inputs` name no folder.")
    return Path(folder)


def made_earlier(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is missing. Run the stage that writes it first.")
    return path


def stored_mask(results: dict, folder: str | None) -> Pixels:
    return _fitting_mask(_mask_file(results, folder), results["ori_shape"], results.get("img_path"))


def shrunk_mask(results: dict, folder: str | None) -> Pixels:
    """At the loaded photo's size. It may be shared, so copy it to change it."""
    if max(size := tuple(results["img_shape"])) > _REMEMBERED_SIDE:
        return resize_mask(stored_mask(results, folder), results["img_shape"])
    path, whole = _mask_file(results, folder), tuple(results["ori_shape"])
    return _remembered_mask(path, whole, results.get("img_path"), size, _version(path))


@lru_cache(maxsize=_REMEMBERED_PHOTOS)
def _remembered_mask(path: Path, whole: Size, photo: str, size: Size, version: object) -> Pixels:
    return resize_mask(_fitting_mask(path, whole, photo), size)


def _mask_file(results: dict, folder: str | None) -> Path:
    return made_earlier(mask_path(input_folder(results, "masks", folder), results["image_id"]))


def _fitting_mask(path: Path, size: Size, photo: str | None) -> Pixels:
    mask = read_mask(path)
    if mask.shape != size:
        raise InputError(f"{path} is not the size of {photo}.")
    return mask
