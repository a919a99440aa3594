"""What each command of `ipm-wsss` calls, and what it prints."""

import json
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any


def demo(args: Namespace) -> None:
    from ..engine.config import parse_options
    from ..pipeline.demo import demo

    _print_results(demo(args.out, parse_options(args.cfg_options)), args.out)


def check(args: Namespace) -> None:
    from ..datasets.check import check_images
    from ..datasets.voc import VocFolder

    folder = VocFolder(args.data)
    records, classes = folder.tagged_records(), folder.classes
    check_images(records)
    images = {
        record.image.relative_to(folder.image_folder).as_posix(): [classes[t] for t in record.tags]
        for record in records
    }
    if args.json:
        print(json.dumps(dict(classes=classes[1:], images=images)))
        return
    counts = Counter(name for tags in images.values() for name in tags)
    print(f"{len(images)} images, {sum(not tags for tags in images.values())} without a tag")
    print("value  images  class")
    for value, name in enumerate(classes[1:], 1):
        print(f"{value:5}  {counts[name]:6}  {name}")


def run(args: Namespace) -> None:
    from ..engine.config import parse_options
    from ..pipeline.plan import Choices
    from ..pipeline.run import run

    refiners = None
    if args.refiners is not None:
        refiners = [] if args.refiners == "none" else [n.strip() for n in args.refiners.split(",")]
    options = parse_options(args.cfg_options)
    choices = Choices(args.recipe, args.schedule, refiners, args.segmenter, args.seed, options)
    metrics = run(args.data, args.out, choices, args.until == "masks", args.truth, args.nproc)
    _print_results(metrics, args.out)


def predict(args: Namespace) -> None:
    from ..pipeline.predict import predict

    print(f"Masks for {predict(args.run, args.inputs, args.out)} images are in {args.out}")


def score(args: Namespace) -> None:
    from ..evaluation.folders import score_folders
    from ..evaluation.iou import as_table
    from ..store.classes import read_classes

    result = score_folders(args.predicted, args.truth, read_classes(args.classes))
    print(json.dumps(result) if args.json else as_table(result))


def _print_results(metrics: dict[str, Any], out: Path) -> None:
    print(f"\n{'stage':<10}  {'seconds':>7}  {'mIoU':>5}")
    for name, stage in metrics["stages"].items():
        scored = f"  {stage['mIoU']:5.1f}  on {stage['images']} images" if "mIoU" in stage else ""
        print(f"{name:<10}  {stage['seconds']:7.0f}{scored}")
    print(f"\nMasks:      {out / 'masks'}")
    if "segmenter" in metrics["stages"]:
        print(f"Segmenter:  {out / 'segmenter'}")
    print(f"Metrics:    {out / 'metrics.json'}")
