"""The arguments of `ipm-wsss`. Nothing heavy is imported until a command needs it."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from .. import __version__
from ..export import FORMATS
from . import commands, data
from .process import add_cfg_options, exit_status
from .review import review


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    return exit_status(lambda: args.command(args))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ipm-wsss",
        description="Segmentation masks and a trained segmenter from images that carry only tags.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(command: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(command.__name__, help=summary, description=summary)
        subparser.set_defaults(command=command)
        return subparser

    demo = add(commands.demo, "run the whole job on a small generated set")
    demo.add_argument("--out", type=Path, default=Path("work_dirs/demo"), metavar="RUN")
    add_cfg_options(demo, "as for `run`")

    check = add(data.check, "read a data set and say what it holds")
    data.add_arguments(check)
    check.add_argument("--json", action="store_true", help="print classes and each image's tags")

    run = add(commands.run, "make masks from tags, and train a segmenter on them")
    data.add_arguments(run)
    run.add_argument(
        "--out", type=Path, required=True, metavar="RUN", help="a new folder, or a run to continue"
    )
    run.add_argument(
        "--recipe",
        help="dino (default), dino-sam, dino-base, irnet, seam or eps; with IPM, such as irnet-ipm",
    )
    run.add_argument(
        "--refiners",
        metavar="none|NAME,...",
        help="in order: decoder or affinity for dino; walk for irnet and seam; crf, sam for all",
    )
    run.add_argument(
        "--segmenter", metavar="NAME", help="dino, dino-sam, deeplabv2-r50 or deeplabv2-r101"
    )
    run.add_argument(
        "--val",
        type=float,
        metavar="SHARE",
        help="keep this share of the images from the segmenter, and judge it on them",
    )
    run.add_argument(
        "--tile",
        type=_within(0, 10**6),
        metavar="PIXELS",
        help="work on overlapping windows of this side, for small things in large images",
    )
    run.add_argument("--until", choices=["masks"], help="stop before the segmenter")
    run.add_argument(
        "--truth",
        metavar="DIR",
        help="true masks, for scoring only (default: DATA/SegmentationClass)",
    )
    run.add_argument(
        "--keep-cache",
        action="store_true",
        help="keep the features even if they fill much of the disk",
    )
    run.add_argument(
        "--corrections",
        type=Path,
        metavar="DIR|COCO.json",
        help="masks, scribbles or clicks as PNGs, or outlines from a labelling tool",
    )
    run.add_argument("--overlays", action="store_true", help="also draw each mask on its photo")
    run.add_argument("--seed", type=_within(0, 2**31 - 1), default=0, metavar="N")
    _add_training(run)

    reviewing = add(review, "browse and correct a run's masks in a local page, and learn from that")
    reviewing.add_argument("run", type=Path, metavar="RUN")
    reviewing.add_argument(
        "--port", type=_within(0, 65535), default=0, metavar="N", help="default: any free one"
    )

    predict = add(commands.predict, "segment new images with a run's segmenter")
    predict.add_argument("run", type=Path, metavar="RUN")
    predict.add_argument("inputs", type=Path, nargs="+", metavar="IMAGE_OR_FOLDER")
    predict.add_argument("--out", type=Path, required=True, metavar="DIR")
    predict.add_argument("--overlays", action="store_true", help="also draw each mask on its photo")
    predict.add_argument(
        "--tile", type=_within(1, 2**16), metavar="PIXELS", help="work on windows of that side"
    )
    _add_device(predict)
    add_cfg_options(predict, "settings of the segmenter, such as model.test_cfg.crf=None")

    score = add(commands.score, "per-class IoU and mIoU of masks against true ones")
    score.add_argument("predicted", type=Path, metavar="PREDICTED_DIR")
    score.add_argument("truth", type=Path, metavar="TRUTH_DIR")
    score.add_argument(
        "--classes", type=Path, required=True, metavar="FILE", help="such as a run's classes.txt"
    )
    score.add_argument("--no-background", action="store_true", help="leave out true pixels of 0")
    score.add_argument("--json", action="store_true")

    export = add(commands.export, "write a run's segmenter or masks for other tools")
    export.add_argument("source", type=Path, metavar="RUN_OR_PREDICTIONS")
    export.add_argument("--format", choices=FORMATS, required=True)
    export.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="PATH",
        help="a new folder for mmseg, yolo and huggingface, else a new file",
    )
    export.add_argument(
        "--val",
        type=float,
        metavar="SHARE",
        help="of the images, for validation (the run's, or 0.1)",
    )
    export.add_argument("--skip-suspects", action="store_true", help="leave out the suspect masks")
    export.add_argument(
        "--min-confidence", type=float, metavar="0..1", help="leave out the masks below it"
    )

    convert = add(commands.convert, "rename a checkpoint that a base method's authors released")
    convert.add_argument("checkpoint", type=Path, metavar="CHECKPOINT")
    convert.add_argument(
        "--from",
        dest="kind",
        required=True,
        metavar="FORMAT",
        help="irnet-cam, irnet-edge, seam, affinitynet, eps or deeplab-pytorch",
    )
    convert.add_argument("--out", type=Path, required=True, metavar="FILE")

    prepare = add(commands.prepare, "list VOC2012's images with SBD's, or draw COCO's true masks")
    prepare.add_argument("data", type=Path, metavar="DATA", help="VOC2012's or COCO's folder")
    prepare.add_argument("--sbd", type=Path, metavar="DIR", help="SBD's benchmark_RELEASE")

    table = add(commands.table, "run what one of the paper's tables needs, and print it")
    table.add_argument("number", type=int, choices=[1, 2, 3, 4])
    table.add_argument("data", type=Path, metavar="DATA", help="a VOC or COCO folder")
    table.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for the runs; all tables share it"
    )
    table.add_argument("--rows", metavar="NAME,...", help="only these")
    table.add_argument(
        "--seeds", type=_within(1, 100), default=3, metavar="N", help="runs a row of Table 4"
    )
    _add_training(table)

    figure = add(commands.figure, "draw one of the paper's figures from finished runs")
    figure.add_argument(
        "number",
        type=int,
        choices=[1, 3, 6],
        help="1: layer by layer; 3: IPM's maps; 6: the runs' predictions side by side",
    )
    figure.add_argument("runs", type=Path, nargs="+", metavar="RUN")
    figure.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".png, .jpg or .pdf"
    )
    figure.add_argument("--images", nargs="+", default=[], metavar="ID")
    return parser


def _add_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--schedule",
        choices=["paper", "short"],
        help="the published settings, or ones that fit a laptop's CPU (default)",
    )
    parser.add_argument("--saliency", metavar="DIR", help="maps for eps, which else makes its own")
    parser.add_argument(
        "--nproc", type=_within(1, 1024), default=1, metavar="N", help="processes: one a GPU"
    )
    _add_device(parser)
    add_cfg_options(parser, "KEY goes to every stage that has it, STAGE.KEY to that stage")


def _add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", metavar="NAME", help="cpu, cuda, cuda:N or mps (default: a CUDA GPU, if any)"
    )


def _within(lowest: int, highest: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be from {lowest} to {highest}")
        return int(text)

    return integer
