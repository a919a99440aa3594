"""The `paper` schedule from end to end at full size, on a few images, and the pace of each stage.

    python benchmarks/pace.py VOC OUT [RECIPE ...] [--segmenter NAME]
        [--images N] [--steps N] [--batch N]

The minutes are for the full VOC2012, and a recipe's `cost` is a fourteenth of one core's.
ResNet-38 and ResNet-101 start from random weights, so that nothing has to be fetched by hand, and
nothing learns. The defaults suit a GPU. On a CPU, `--images 2 --steps 2 --batch 2` will do.
"""

import argparse
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

import torch
from mmengine.hooks import Hook
from mmseg.registry import HOOKS

from ipm_wsss.pipeline.choices import Choices
from ipm_wsss.pipeline.plan import plan
from ipm_wsss.pipeline.run import run
from ipm_wsss.pipeline.stage import Stage

_VOC_TRAINING, _VOC_VAL = 10_582, 1_449
_LISTS = Path("ImageSets/Segmentation")
_ENDS: dict[str, list[tuple[float, int]]] = {}  # of each stage's batches, with their sizes
_GIGABYTES: dict[str, float] = {}


class Effort(NamedTuple):
    images: int = 128  # a GPU takes features in batches of 32
    steps: int = 20
    batch: int | None = None  # in place of each training's own


@HOOKS.register_module()
class PaceHook(Hook):
    def __init__(self, stage: str) -> None:
        self.stage = stage

    def before_run(self, *_: Any) -> None:
        _ENDS[self.stage], _GIGABYTES[self.stage] = [], 0
        if torch.cuda.is_available():
            torch.cuda.reset_peak_memory_stats()

    def _after_iter(self, _: Any, data_batch: dict, **__: Any) -> None:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
            # MMEngine's logger resets the peak, so the highest of all readings counts.
            peak = torch.cuda.max_memory_allocated() / 1e9
            _GIGABYTES[self.stage] = max(peak, _GIGABYTES[self.stage])
        _ENDS[self.stage].append((time.perf_counter(), len(data_batch["data_samples"])))


def few_images(voc: Path, out: Path, count: int) -> Path:
    (out / _LISTS).mkdir(parents=True)
    for folder in ("JPEGImages", "Annotations", "SegmentationClass"):
        (out / folder).symlink_to((voc / folder).absolute())
    for ours, theirs in (("train_aug", "train"), ("val", "val")):
        names = (voc / _LISTS / f"{theirs}.txt").read_text().split()[:count]
        (out / _LISTS / f"{ours}.txt").write_text("\n".join(names))
    return out


def _brief(stage: Stage, effort: Effort) -> dict[str, Any]:
    options: dict[str, Any] = {"custom_hooks": [dict(type="PaceHook", stage=stage.name)]}
    if stage.action == "train":
        options |= {"train_cfg.max_iters": effort.steps, "optim_wrapper.optimizer.lr": 0}
        if effort.batch:
            options["train_dataloader.batch_size"] = effort.batch
        backbone = stage.config.model.backbone
        if backbone.type == "WideResNet38" or backbone.get("depth") == 101:
            options["model.backbone.weights"] = None
    return {f"{stage.name}.{key}": value for key, value in options.items()}


def _images_in_full(stage: Stage) -> int:
    if stage.action == "test":
        return _VOC_VAL if stage.held_out else _VOC_TRAINING
    length, batch = stage.config.train_cfg, stage.config.train_dataloader.batch_size
    return batch * (length.get("max_iters") or length.epochs * (_VOC_TRAINING // batch))


def measure(voc: Path, out: Path, choices: Choices, effort: Effort) -> list[str]:
    """`out` is a new folder."""
    # Not the closed-form fit behind EPS's own saliency, which has no steps.
    stages = [s for s in plan(choices) if s.action == "test" or s.config.get("param_scheduler")]
    options = {key: value for stage in stages for key, value in _brief(stage, effort).items()}
    data = few_images(voc, out / "data", effort.images)
    run(data, out / "run", replace(choices, options=options))
    lines = []
    for stage in stages:
        ends = _ENDS[stage.name]
        later = ends[(len(ends) - 1) // 2 :]  # once the loader's head start is used up
        if times := [(end - start) / size for (start, _), (end, size) in pairwise(later)]:
            # An image of a new size is slow, as few are in a long run. Batches come in bursts.
            seconds = mean(times) if stage.action == "train" else median(times)
            memory = f", {_GIGABYTES[stage.name]:.1f} GB" if _GIGABYTES[stage.name] else ""
            lines.append(
                f"{choices.recipe} {stage.name}: {1000 * seconds:.0f} ms an image, "
                f"{seconds * _images_in_full(stage) / 60:.1f} min{memory}"
            )
    return lines


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("voc", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("recipes", nargs="*", default=["irnet-ipm", "seam-ipm", "eps-ipm"])
    parser.add_argument("--segmenter")
    for name, default in Effort._field_defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    effort = Effort(args.images, args.steps, args.batch)
    for recipe in args.recipes:
        chosen = Choices(recipe, "paper", segmenter=args.segmenter)
        print(*measure(args.voc, args.out / recipe, chosen, effort), sep="\n", flush=True)
