"""Time and memory of each command, on copies of a data set's photographs."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

from copies import write_copies
from PIL import Image, ImageOps
from process import measure

ROOT = Path(__file__).resolve().parents[1]


def review_start(run: Path) -> float:
    started = time.perf_counter()
    with subprocess.Popen(["ipm-wsss", "review", run], stdout=subprocess.PIPE) as server:
        assert server.stdout.readline()
        seconds = time.perf_counter() - started
        server.terminate()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--images", type=int, default=1500)
    parser.add_argument("--side", type=int, default=0, help="the long side in pixels")
    parser.add_argument("--classes", type=int, default=0)
    args = parser.parse_args()
    out, run = args.out, args.out / "run"
    data = write_copies(args.data, out, args.images, args.side, args.classes)
    predict = ["predict", run, data[0], "--out"]
    commands = {
        "check": ["check", *data],
        "run": ["run", *data, "--out", run],
        "run again: the report": ["run", *data, "--out", run],
        "score": ["score", run / "masks", run / "masks", "--classes", run / "classes.txt"],
        "export coco": ["export", run, "--format", "coco", "--out", out / "coco.json"],
        **{
            f"export {kind}": ["export", run, "--format", kind, "--out", out / kind]
            for kind in ("yolo", "huggingface", "mmseg")
        },
        "predict": [*predict, out / "whole"],
        "predict in tiles": [*predict, out / "tiled", "--tile", round(0.42 * (args.side or 500))],
    }
    for name, arguments in commands.items():
        print(f"{name}: {measure('ipm-wsss', *arguments)}", flush=True)
    for name, stage in json.loads((run / "metrics.json").read_text())["stages"].items():
        print(f"run, its stage {name}: {stage['seconds']:.0f} s", flush=True)

    print(f"review, until it listens: {review_start(run):.1f} s", flush=True)
    (fixes := out / "fixes").mkdir()
    for mask in sorted(run.glob("masks/*.png"))[:10]:
        ImageOps.mirror(Image.open(mask)).save(fixes / mask.name)
    teach = ["run", *data, "--out", run, "--corrections", fixes, "--until", "masks"]
    print(f"run with ten corrections: {measure('ipm-wsss', *teach)}", flush=True)

    # The networks do little or nothing here, so what is timed is the scripts' own work.
    options = [f"data_root={data[0]}", f"tags_file={data[2]}", f"run_dir={out / 'by_hand'}"]
    scripts = {
        "train.py": ("irnet/cam_r50_short_voc.py", "train_cfg.max_iters=10"),
        "test.py": ("eps/masks_paper_voc.py", f"seeds_dir={run / 'seeds'}"),
    }
    for name, (config, option) in scripts.items():
        script = [sys.executable, ROOT / "tools" / name, ROOT / "configs" / config]
        script += ["--cfg-options", *options, option]
        print(f"tools/{name}: {measure(*script)}", flush=True)


if __name__ == "__main__":
    main()
