"""The arguments that describe a data set, and `ipm-wsss check`."""

import argparse
import json
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA",
        help="images (with --tags), class folders, or VOC's or COCO's folder",
    )
    parser.add_argument(
        "--tags",
        metavar="FILE",
        help="a CSV or TSV table, COCO's JSON, or a folder of VOC XML",
    )


def check(args: argparse.Namespace) -> None:
    from ..datasets.check import advice, check_images, class_counts
    from ..datasets.readers import read_collection

    collection = read_collection(args.data, Path(args.tags) if args.tags else None)
    records, classes = collection.training, collection.classes
    for note in advice(collection):
        print(f"note: {note}", file=sys.stderr)
    check_images(records + collection.held_out, collection.problems)
    if args.json:
        images = {r.id + r.image.suffix: [classes[tag] for tag in r.tags] for r in records}
        print(json.dumps(dict(classes=classes[1:], images=images)))
        return
    print(f"{len(records)} images, {sum(not record.tags for record in records)} without a tag")
    print("value  images  class")
    for value, (name, count) in enumerate(class_counts(collection).items(), 1):
        print(f"{value:5}  {count:6}  {name}")
