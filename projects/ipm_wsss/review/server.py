"""Listens on this machine only, and answers only the page that was opened with its token."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request
from pydantic import ValidationError
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from ..errors import InputError
from .desk import Desk
from .routes import routes

_LOOPBACK = "127.0.0.1"
_THREADS = 8  # a browser asks for six pictures at once, and an edit must not wait for them
_MOST_BYTES = 2**21
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def listening(run: Path, port: int) -> Iterator[tuple[Any, str]]:
    """A server that has yet to `run()`, and the address to open."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting pictures are no news
    with closing(Desk(run)) as desk:
        try:
            server: Any = create_server(
                application(desk, token), host=_LOOPBACK, port=port, threads=_THREADS
            )
        except OSError as error:
            reason = f"Cannot listen on port {port}: {error.strerror}."
            raise InputError(f"{reason} Choose another --port, or leave it out.") from error
        with closing(server):
            yield server, f"http://{_LOOPBACK}:{server.effective_port}/{token}/"


def application(desk: Desk, token: str) -> Flask:
    """The token starts every path. A cookie would also go to other servers on this machine."""
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[_LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_MOST_BYTES)
    app.register_blueprint(routes(desk), url_prefix=f"/{token}")

    @app.before_request
    def refuse_strangers() -> None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the address that `ipm-wsss review` printed when it last started.")
        own = request.host_url.rstrip("/")
        if request.headers.get("Origin", own if request.method == "GET" else None) != own:
            abort(403, "Only the review's own page may ask this.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    app.register_error_handler(HTTPException, lambda e: _refusal(e.description, e.code))
    app.register_error_handler(InputError, lambda e: _refusal(str(e), 409))
    app.register_error_handler(ValidationError, lambda e: _refusal(e.errors()[0]["msg"], 400))
    app.register_error_handler(OSError, lambda e: _refusal(f"Cannot use the run: {e}", 500))
    return app


def _refusal(message: str, status: int) -> Response:
    return Response(message.encode(errors="backslashreplace"), status, mimetype="text/plain")
