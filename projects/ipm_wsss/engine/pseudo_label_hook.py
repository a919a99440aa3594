"""Writes what a model predicts during `Runner.test`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from mmengine.dist import all_gather_object
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..errors import InputError, unknown
from ..models.base import Samples
from ..store.cams import cam_path, write_cam
from ..store.corrections import corrected
from ..store.masks import mask_path, write_mask
from ..store.patches import patches_path, write_patches

OUTPUT_PATHS = dict(masks=mask_path, cams=cam_path, features=patches_path)


@HOOKS.register_module()
class PseudoLabelHook(Hook):
    """Stores each image's mask as `<out_dir>/<id>.png`, or its Cam or features as `.npz`.

    The test fails unless the ranks, between them, write every image exactly once.

    Args:
        corrections: Image ids, each with a file whose marked pixels win over the model's.
        exact: Whether features keep all their bits, at four times the size.
    """

    def __init__(
        self,
        out_dir: str,
        write: Literal["masks", "cams", "features"] = "masks",
        corrections: Sequence[tuple[str, str]] = (),
        exact: bool = False,
    ) -> None:
        if write not in OUTPUT_PATHS:
            raise unknown("kind of output", write, OUTPUT_PATHS)
        self.out_dir, self.write = Path(out_dir), write
        self.corrections, self.exact = dict(corrections), exact
        self._written: list[str] = []

    def before_test_epoch(self, runner: Runner) -> None:
        self._written = []
        loader = runner.test_dataloader
        if sum(all_gather_object(len(loader.sampler))) != len(loader.dataset):
            raise InputError(
                "The test sampler repeats or drops images. Give DefaultSampler round_up=False."
            )

    def after_test_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Samples = ()
    ) -> None:
        for sample in outputs:
            path = OUTPUT_PATHS[self.write](self.out_dir, sample.image_id)
            if self.write == "cams":
                write_cam(path, sample.cam)
            elif self.write == "features":
                write_patches(path, sample.patches, sample.ori_shape, self.exact)
            else:
                mask = sample.pred_sem_seg.data[0].byte().cpu().numpy()
                if sample.image_id in self.corrections:
                    mask = corrected(mask, Path(self.corrections[sample.image_id]))
                write_mask(path, mask, sample.get("objects"))
            self._written.append(sample.image_id)

    def after_test_epoch(self, runner: Runner, metrics: dict | None = None) -> None:
        written = [image_id for rank in all_gather_object(self._written) for image_id in rank]
        expected = len(runner.test_dataloader.dataset)
        if not len(written) == len(set(written)) == expected:
            raise RuntimeError(
                f"Wrote {len(written)} files under {len(set(written))} names for {expected} images."
            )
        runner.logger.info(f"Wrote {expected} {self.write} to {self.out_dir}")
