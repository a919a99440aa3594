"""Every stage beside its peer, in one run, as a Markdown table."""

import argparse
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # as our commands do; the peers get it too

import workloads
from copies import write_copies
from PIL import Image
from process import Usage, in_own_process, measure, measure_call

from ipm_wsss.datasets.readers import read_collection

PRECISIONS = ("auto", "float32")
_PHOTO_SIZE = (500, 375)

Row = tuple[str, Usage | None, Usage]  # the stage, its baseline, ours


def against_peer(title: str, work: Callable, precisions: tuple = PRECISIONS) -> Iterator[Row]:
    peer = measure_call(partial(work, None))
    for precision in precisions:
        label = f"{title}, {precision}" if len(precisions) > 1 else title
        yield label, peer, measure_call(partial(work, precision))


def walk(data: Path, scratch: Path) -> Iterator[Row]:
    work = partial(workloads.walk, _photo(data))
    yield from against_peer("Random walk, 500x375", partial(work, _PHOTO_SIZE), PRECISIONS[1:])
    yield "Random walk, 1920x1080", None, measure_call(partial(work, (1920, 1080), "float32"))


def crf(data: Path, scratch: Path) -> Iterator[Row]:
    for labels in (3, 21):
        work = partial(workloads.crf, _photo(data), labels)
        same = in_own_process(workloads.crf_agreement, _photo(data), labels)
        title = f"Dense CRF, {labels} labels, {same:.1%} of pixels the same"
        yield from against_peer(title, work, PRECISIONS[1:])


def cams(data: Path, scratch: Path) -> Iterator[Row]:
    rows = list(against_peer("CAMs", partial(workloads.cams, data, False)))
    yield from rows
    for precision, (*_, one) in zip(PRECISIONS, rows, strict=True):
        three = measure_call(partial(workloads.cams, data, True, precision))
        yield f"CAMs of three branches against one, {precision}", one, three


def training(data: Path, scratch: Path) -> Iterator[Row]:
    yield from against_peer("IPM step", partial(workloads.ipm_step, data))
    yield from against_peer("DeepLab-v2 step", partial(workloads.deeplab_step, data))


def start(data: Path, scratch: Path) -> Iterator[Row]:
    yield "`--help`", None, measure("ipm-wsss", "--help", repeats=5)
    copies = write_copies(data, scratch / "copies", 10_000)
    yield "`check` on 10,000 images", None, measure("ipm-wsss", "check", *copies, repeats=5)


def _photo(data: Path) -> Path:
    images = [record.image for record in read_collection(data).training]
    return next((path for path in images if Image.open(path).size == _PHOTO_SIZE), images[0])


def main() -> None:
    groups = {each.__name__: each for each in (walk, crf, cams, training, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a VOC folder")
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    args = parser.parse_args()
    print("| Stage | Baseline | Ours | Baseline / ours |\n|---|---|---|---|")
    with TemporaryDirectory() as temporary:
        for name in args.only:
            for title, peer, ours in groups[name](args.data, Path(temporary)):
                ratio = f"{peer.seconds / ours.seconds:,.2f}" if peer else ""
                print(f"| {title} | {peer or ''} | {ours} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
