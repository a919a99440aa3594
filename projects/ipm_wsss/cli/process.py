"""What all entry points share: overrides, process settings and the exit status."""

import argparse
import os
import sys
from collections.abc import Callable

from ..errors import InputError


def add_cfg_options(parser: argparse.ArgumentParser, summary: str) -> None:
    parser.add_argument(
        "--cfg-options", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help=summary
    )


def exit_status(work: Callable[[], object]) -> int:
    """Do `work`. Wrong input gives one message and 2; anything else keeps its traceback."""
    # Huge pages spare the kernel a fault for every 4 KB of every feature map on a CPU.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    try:
        work()
    except InputError as error:
        # A data loader's worker puts its own traceback before the message.
        print(f"error: {str(error).rpartition('InputError: ')[2].strip()}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 1
    return 0
