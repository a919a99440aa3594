"""Runs one stage's config, in this process or on several."""

import os
import re
import sys

import torch
from mmengine.config import Config
from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
from torch.distributed.launcher.api import LaunchConfig, elastic_launch

from ..engine import runner
from ..errors import InputError


def launch(action: str, config: Config, nproc: int) -> None:
    if nproc == 1:
        getattr(runner, action)(config)
        return
    launcher = LaunchConfig(
        min_nodes=1,
        max_nodes=1,
        nproc_per_node=nproc,
        run_id=os.urandom(8).hex(),
        rdzv_backend="c10d",
        rdzv_endpoint="127.0.0.1:0",
        local_addr="127.0.0.1",
        max_restarts=0,
    )
    threads = max(1, torch.get_num_threads() // nproc)
    try:
        elastic_launch(launcher, _work)(action, config.to_dict(), threads)
    except ChildFailedError as error:
        print(file=sys.stderr)  # the rank with the progress bar may have been ended in mid-line
        report = error.get_first_failure()[1].message
        if isinstance(report, dict) and report["message"].startswith(InputError.__name__):
            raise InputError(report["message"]) from error
        if isinstance(report, dict) and (
            code := re.match(r"OSError: \[Errno (\d+)", report["message"])
        ):
            raise OSError(int(code[1]), report["message"]) from error
        raise


def _work(action: str, config: dict, threads: int) -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)
    torch.set_num_threads(threads)
    getattr(runner, action)(Config(config))
