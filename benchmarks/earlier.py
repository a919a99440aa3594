"""The default recipe beside that of an earlier commit, in turns, as a Markdown table.

    python benchmarks/earlier.py VOC CHECKOUT OUT

CHECKOUT is a clone at that commit, whose `.venv` has it installed on the same libraries as ours.
"""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from process import Usage, measure
from sets import print_row

from ipm_wsss.datasets.readers import read_collection

HERE = Path(__file__).resolve().parents[1]
_ENCODER = (
    "import sys, functools, pathlib, process, workloads; _, data, precision = sys.argv;"
    "work = functools.partial(workloads.backbone_pass, pathlib.Path(data), precision);"
    "print(process.measure_call(work, 30).seconds)"
)


def encoder(checkout: Path, python: str | Path, data: Path, precision: str) -> Usage:
    command = [python, "-c", _ENCODER, data, precision]
    said = subprocess.check_output(command, cwd=checkout / "benchmarks", text=True)
    return Usage([float(said.split()[-1])], 0)


def compare(data: Path, old: Path, out: Path, precision: str) -> Iterator[tuple[str, Usage, Usage]]:
    python, program = (old / ".venv/bin" / name for name in ("python", "ipm-wsss"))
    pair = encoder(old, python, data, precision), encoder(HERE, sys.executable, data, precision)
    yield "The encoder, one image", *pair

    runs = out / "earlier", out / "ours"
    options = ["--cfg-options", f"model.precision={precision}"]
    commands = zip((program, "ipm-wsss"), runs, strict=True)
    yield "`run`", *(measure(each, "run", data, "--out", run, *options) for each, run in commands)

    (photos := out / "photos").mkdir()
    for record in read_collection(data).held_out:
        shutil.copy(record.image, photos)
    measure(program, "export", runs[0], "--format", "mmseg", "--out", out / "exported")
    peer = measure(python, old / "benchmarks/peers.py", out / "exported", photos, out / "theirs")
    yield "`predict`", peer, measure("ipm-wsss", "predict", runs[1], photos, "--out", out / "masks")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("voc", "checkout", "out"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--precisions", nargs="+", default=["auto", "float32"])
    args = parser.parse_args()
    print_row("Work", "Precision", "Earlier", "Ours", "Times as fast", heading=True)
    for precision in args.precisions:
        for title, old, ours in compare(args.voc, args.checkout, args.out / precision, precision):
            print_row(title, precision, str(old), str(ours), f"{old.seconds / ours.seconds:.2f}")
