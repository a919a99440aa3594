"""What all entry points share: overrides, process settings and the exit status."""

import argparse
import errno
import os
import sys
from collections.abc import Callable

from ..errors import InputError, unusable_paths


def add_cfg_options(parser: argparse.ArgumentParser, summary: str) -> None:
    parser.add_argument(
        "--cfg-options", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help=summary
    )


def exit_status(work: Callable[[], object]) -> int:
    """Do `work`. Wrong input gives one message and 2; anything else keeps its traceback."""
    # Huge pages spare the kernel a fault for every 4 KB of every feature map on a CPU.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # A thread that spins while it waits for another takes its core, if the machine is busy.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
    try:
        with unusable_paths():
            work()
            sys.stdout.flush()
    except InputError as error:
        # A data loader's worker puts its own traceback before the message.
        print(f"error: {str(error).rpartition('InputError: ')[2].strip()}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        print("error: The disk is full. Make room, then give the same command.", file=sys.stderr)
        return 1
    except ImportError as error:
        if not (remedy := _remedy(error)):
            raise
        print(f"error: {remedy}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 1
    return 0


def _remedy(error: ImportError) -> str | None:
    """The one line that mends an incomplete environment."""
    if error.name in ("mmengine", "mmcv", "mmseg"):
        return 'This command needs MMSegmentation. Run: pip install "ipm-wsss[openmmlab]"'
    if "libGL.so" in str(error) or "libgthread" in str(error) or "libxcb" in str(error):
        return (
            "OpenCV wants a desktop's libraries. Run: "
            "pip install --force-reinstall --no-deps opencv-python-headless"
        )
    return None
