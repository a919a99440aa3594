"""tools/train.py and tools/test.py."""

import argparse
from pathlib import Path
from typing import Any

from ..errors import InputError
from .process import add_cfg_options, exit_status


def train() -> int:
    parser = _parser("Train the model of a config, and write weights.pth to its work directory.")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    args = parser.parse_args()
    return exit_status(lambda: _execute("train", args, {"resume": True} if args.resume else {}))


def test() -> int:
    parser = _parser("Write a config's seeds or masks, and print per-class IoU and mIoU.")
    parser.add_argument("checkpoint", nargs="?", help="not for configs that refine stored seeds")
    parser.add_argument("--out", type=Path, help="also write the metrics to this JSON file")
    args = parser.parse_args()

    def work() -> None:
        import numpy as np
        from mmengine.dist import is_main_process

        from ..store.files import write_json

        loading = {"load_from": args.checkpoint} if args.checkpoint else {}
        metrics = _execute("test", args, loading | {"resume": False})
        if args.out and is_main_process():
            write_json(args.out, {name: np.asarray(v).tolist() for name, v in metrics.items()})

    return exit_status(work)


def _parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("config")
    parser.add_argument("--work-dir", help="for logs and checkpoints")
    add_cfg_options(parser, "override the config, such as data_root=FOLDER or run_dir=FOLDER")
    parser.add_argument(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        help="as in MMSegmentation; torchrun is recognised without it",
    )
    return parser


def _execute(action: str, args: argparse.Namespace, settings: dict[str, Any]) -> Any:
    from ..engine import runner
    from ..engine.config import merge, parse_options, read_config
    from ..engine.portable_runner import run_stock
    from ..engine.settings import check_option

    options = parse_options(args.cfg_options)
    ours = (config := read_config(args.config)).get("runner_type") == runner.StageRunner.__name__
    for key in options if ours else ():
        check_option(key, config, folders=True)
    if not ours and "run_dir" in config and options.keys() & {"data_root", "tags_file", "run_dir"}:
        raise InputError(
            f"{args.config} was saved by ipm-wsss 0.1 with all its paths filled in. Use the config "
            "in configs/ with its weights, or give its run's `run` command once to renew it."
        )
    options |= settings | dict(launcher=args.launcher)
    merge(config, options | (dict(work_dir=args.work_dir) if args.work_dir else {}))
    return getattr(runner, action)(config) if ours else run_stock(config, action)
