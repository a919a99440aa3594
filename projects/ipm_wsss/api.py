"""The Python interface: `ipm_wsss.run` and `ipm_wsss.Segmenter`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.dataset import Compose
from PIL import Image

from .engine.trained import load_trained
from .errors import InputError
from .pipeline.choices import Choices
from .pipeline.run import run as run_stages
from .report.pictures import overlay
from .store.images import Pixels, as_displayed, read_photo
from .store.run import MASKS, Run

Photo = str | Path | Image.Image | Pixels


def run(
    data: str | Path,
    out: str | Path,
    *,
    tags: str | Path | None = None,
    truth: str | Path | None = None,
    saliency: str | Path | None = None,
    image_column: str | None = None,
    tag_columns: Sequence[str] | None = None,
    tag_separator: str | None = None,
    background: Sequence[str] | None = None,
    no_background: bool | None = None,
    val: float | None = None,
    tile: int | None = None,
    recipe: str | None = None,
    schedule: str | None = None,
    refiners: Sequence[str] | None = None,
    segmenter: str | None = None,
    until_masks: bool = False,
    keep_cache: bool = False,
    seed: int = 0,
    nproc: int = 1,
    cfg_options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """`ipm-wsss run`, with its options. Returns what `metrics.json` holds.

    A script that asks for more than one process needs `if __name__ == "__main__":`.
    """
    described = (tags, truth, saliency, image_column, tag_columns, tag_separator, background)
    remembered = (recipe, schedule, *described, no_background, val, tile)
    choices = Choices(*remembered, refiners, segmenter, seed, cfg_options or {})
    until = MASKS if until_masks else None
    return run_stages(Path(data), Path(out), choices, until, keep_cache, nproc)


class Segmenter:
    """A run's segmenter. A photo is a path, a PIL image, or a uint8 RGB array [H, W, 3]."""

    def __init__(self, run: str | Path) -> None:
        self.model = load_trained(Run(Path(run)))
        self.model.test_cfg.logits = False
        self.classes: list[str] = list(self.model.dataset_meta["classes"])
        self._pipeline = Compose(self.model.cfg.test_pipeline)

    @torch.no_grad()
    def predict(self, photo: Photo) -> Pixels:
        """uint8 [H, W], in which value n is `classes[n]`."""
        is_path = isinstance(photo, str | Path)
        given = dict(img_path=photo) if is_path else dict(img=_rgb(photo)[..., ::-1].copy())
        batch = {key: [value] for key, value in self._pipeline(given).items()}
        return self.model.test_step(batch)[0].pred_sem_seg.data[0].cpu().numpy()

    def overlay(self, photo: Photo) -> Image.Image:
        """The photo with its mask drawn on it."""
        return overlay(Image.fromarray(_rgb(photo)), self.predict(photo))


def _rgb(photo: Photo) -> Pixels:
    if isinstance(photo, str | Path):
        return read_photo(Path(photo))[0]
    if isinstance(photo, Image.Image):
        return as_displayed(photo)
    if photo.dtype != np.uint8 or photo.shape[2:] != (3,):
        raise InputError(f"A photo must be uint8 [H, W, 3], not {photo.dtype} {list(photo.shape)}.")
    return photo
