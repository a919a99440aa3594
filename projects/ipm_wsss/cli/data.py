"""The arguments that describe a data set, and `ipm-wsss check`."""

import argparse
import json
import sys
from pathlib import Path

from ..errors import require_no_loop

_EXAMPLES = 5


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
        help="a table (CSV, TSV, .xlsx or .jsonl), COCO's JSON, or a folder of VOC XML",
    )
    parser.add_argument("--image-column", metavar="NAME", help="the column that names the images")
    parser.add_argument(
        "--tag-column",
        dest="tag_columns",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="the columns that hold tags, or that say 1 or 0 for the class in their heading",
    )
    parser.add_argument("--tag-separator", metavar="TEXT", help="what separates tags in a cell")
    parser.add_argument(
        "--background",
        nargs="+",
        action="extend",
        metavar="NAME",
        help='tags or folders that mean "nothing here"',
    )
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--no-background",
        action="store_true",
        default=None,
        help="every pixel belongs to a class, as in land cover",
    )
    either.add_argument(
        "--with-background",
        dest="no_background",
        action="store_false",
        default=None,
        help="make a run forget --no-background",
    )


def check(args: argparse.Namespace) -> None:
    from ..datasets.check import advice, check_images, class_counts
    from ..datasets.readers import ReadOptions, read_collection

    require_no_loop(args.data, args.tags)
    tags = Path(args.tags) if args.tags else None
    collection = read_collection(args.data, tags, options=ReadOptions.among(vars(args)))
    records, held_out, classes = collection.training, collection.held_out, collection.classes
    for note in advice(collection):
        print(f"note: {note}", file=sys.stderr)
    check_images(records + held_out, collection.problems)
    if args.json:
        known = collection.held_out_tags
        marked = {r.id + r.image.suffix: known[r.id] for r in held_out if r.id in known}
        tagged = {r.id + r.image.suffix: r.tags for r in records} | marked
        images = {file: [classes[tag] for tag in tags] for file, tags in tagged.items()}
        split = dict(held_out=[*marked]) if marked else {}
        print(json.dumps(dict(classes=classes[1:], images=images, **split)))
        return
    print(*collection.reading, "", sep="\n")
    examples = {record.tags: record for record in reversed(records)}.values()
    for record in sorted(examples, key=lambda record: record.id)[:_EXAMPLES]:
        names = ", ".join(repr(classes[tag]) for tag in record.tags)
        print(f"  {record.id + record.image.suffix!r}: {names or 'no tag'}")
    more = f", and {len(held_out)} more held out" if held_out else ""
    print(f"\n{len(records)} images, {sum(not r.tags for r in records)} without a tag{more}")
    print("value  images  class")
    for value, (name, count) in enumerate(class_counts(collection).items(), 1):
        print(f"{value:5}  {count:6}  {name}")
