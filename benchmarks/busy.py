"""Each stage's seconds on an idle machine, and beside one busy process for each core.

    python benchmarks/busy.py DATA OUT [--images N] [ARGUMENTS OF run ...]

The stages then get half of the machine, so twice as long is fair.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from copies import write_copies
from sets import print_row


def seconds(out: Path, arguments: list, rivals: int) -> dict[str, float]:
    others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(rivals)]
    try:
        # In this process's session, because Linux shares the cores among sessions first.
        command = ["ipm-wsss", "run", *map(str, arguments), "--out", out]
        subprocess.run(command, check=True, capture_output=True)
    finally:
        for each in others:
            each.kill()
    stages = json.loads((out / "metrics.json").read_text())["stages"]
    return {name: stage["seconds"] for name, stage in stages.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--images", type=int, default=200)
    args, more = parser.parse_known_args()
    words = [*write_copies(args.data, args.out, args.images), *more]
    seconds(args.out / "warm", words, 0)  # so that no conversion of a network is timed
    idle, busy = (seconds(args.out / f"beside_{n}", words, n) for n in (0, os.cpu_count() or 1))
    print_row("Stage", "Idle", "Busy", "Times as long", heading=True)
    for name in idle:
        print_row(name, str(idle[name]), str(busy[name]), f"{busy[name] / idle[name]:.1f}")
