"""What each command of `ipm-wsss` calls, and what it prints."""

import json
import sys
from argparse import Namespace
from dataclasses import fields

from .results import print_results


def demo(args: Namespace) -> None:
    from ..engine.config import parse_options
    from ..pipeline.demo import demo

    print_results(demo(args.out, parse_options(args.cfg_options)), args.out)


def run(args: Namespace) -> None:
    from ..engine.config import parse_options
    from ..pipeline.choices import Choices
    from ..pipeline.run import run

    refiners = None
    if args.refiners is not None:
        refiners = [] if args.refiners == "none" else _names(args.refiners)
    given: dict = vars(args) | dict(refiners=refiners, options=parse_options(args.cfg_options))
    choices = Choices(**{field.name: given[field.name] for field in fields(Choices)})
    once = dict(corrections=args.corrections, overlays=args.overlays, device=args.device)
    metrics = run(args.data, args.out, choices, args.until, args.keep_cache, args.nproc, **once)
    print_results(metrics, args.out)


def predict(args: Namespace) -> None:
    from ..engine.config import parse_options
    from ..engine.device import using
    from ..pipeline.predict import predict

    options = parse_options(args.cfg_options)
    with using(args.device):
        count = predict(args.run, args.inputs, args.out, args.overlays, args.tile, options)
    print(f"Masks and predictions.csv for {count} images are in {args.out}")


def export(args: Namespace) -> None:
    from ..export import export
    from ..export.selection import Selection

    selection = Selection(args.val, args.skip_suspects, args.min_confidence)
    for note in export(args.source, args.format, args.out, selection):
        print(f"note: {note}", file=sys.stderr)
    print(f"Wrote {args.out}")


def score(args: Namespace) -> None:
    from ..evaluation.folders import score_folders
    from ..evaluation.iou import as_table
    from ..store.classes import read_classes

    classes = read_classes(args.classes)
    result = score_folders(args.predicted, args.truth, classes, not args.no_background)
    print(json.dumps(result) if args.json else as_table(result))


def convert(args: Namespace) -> None:
    from ..pipeline.convert import convert

    config = convert(args.checkpoint, args.kind, args.out)
    print(f"Wrote {args.out}, for configs/{config}")


def prepare(args: Namespace) -> None:
    from ..datasets.prepare import prepare

    print(prepare(args.data, args.sbd))


def table(args: Namespace) -> None:
    from ..engine.config import parse_options
    from ..engine.device import using
    from ..paper.tables import Study, table
    from ..pipeline.choices import Choices

    options = parse_options(args.cfg_options)
    choices = Choices(schedule=args.schedule or "short", options=options, saliency=args.saliency)
    study = Study(args.data, args.out, choices, args.nproc)
    with using(args.device, args.nproc):
        text = table(args.number, study, _names(args.rows) if args.rows else (), args.seeds)
    print(f"Table {args.number}: ours on {args.data}, with the {choices.schedule} schedule.")
    print(f"The paper's figures are on the full VOC2012.\n\n{text}")


def figure(args: Namespace) -> None:
    from ..paper.figures import figure

    figure(args.number, args.runs, args.images, args.out)
    print(f"Wrote {args.out}")


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",")]
