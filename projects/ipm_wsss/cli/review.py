"""`ipm-wsss review`."""

from argparse import Namespace
from importlib.util import find_spec

from ..errors import InputError, require_no_loop


def review(args: Namespace) -> None:
    if not (find_spec("flask") and find_spec("waitress")):
        raise InputError('`review` needs a web server. Run: pip install "ipm-wsss[review]"')
    from ..review.server import listening

    require_no_loop(args.run)
    with listening(args.run, args.port) as (server, address):
        print(f"Open {address}\nEvery edit is saved at once. Ctrl+C ends the review.", flush=True)
        server.run()
