"""What the page can ask for. Images are named by their keys, so no path ever comes from it."""

from typing import Any

from flask import Blueprint, Response, abort, request

from ..report.html import page_html
from ..store.files import as_bytes
from ..structures import Record
from . import views
from .desk import Desk
from .edits import EDIT
from .outline import has_sam

_CACHED = {"Cache-Control": "private, max-age=3600"}  # a picture's address holds its version


def routes(desk: Desk) -> Blueprint:
    api = Blueprint("review", __name__)

    def record_of(key: str) -> Record:
        return desk.sheet.records.get(key) or abort(404, "The run has no such image.")

    def layer_of(record: Record) -> str:
        name = request.args["name"]
        known = name in desk.sheet.results.layers_of(record)
        return name if known else abort(404, "The image has no such layer.")

    def view() -> views.View:
        box = request.args.getlist("box") or None
        return views.View.model_validate(dict(side=request.args["side"], box=box))

    @api.get("/")
    def page() -> bytes:
        status, overview = desk.status(), desk.sheet.overview
        content = dict(overview=overview, status=status, edits=desk.edits(), hasSam=has_sam())
        return as_bytes(page_html(overview["name"], content, served_by=__package__))

    @api.get("/status")
    def status() -> dict[str, Any]:
        return desk.status()

    @api.get("/overview")
    def overview() -> dict[str, Any]:
        return desk.sheet.overview

    @api.get("/edits")
    def edits() -> dict[str, Any]:
        return desk.edits()

    @api.get("/images/<key>/about")
    def about(key: str) -> dict[str, Any]:
        record = record_of(key)
        return views.about(desk.sheet.results, record, layer_of(record))

    @api.get("/images/<key>/photo")
    def photo(key: str) -> Response:
        return Response(views.photo(record_of(key), view()), 200, _CACHED, "image/jpeg")

    @api.get("/images/<key>/layer")
    def layer(key: str) -> Response:
        record = record_of(key)
        picture = views.layer(desk.sheet.results, record, layer_of(record), view())
        return Response(picture, 200, _CACHED, "image/png")

    @api.post("/images/<key>/edit")
    def edit(key: str) -> dict[str, Any]:
        done = desk.editor.apply(
            desk.sheet.results, record_of(key), EDIT.validate_json(request.data)
        )
        desk.learning.get_ready()
        return done._asdict() | dict(edits=desk.edits())

    @api.post("/learn")
    def learn() -> dict[str, Any]:
        desk.editor.sweep()
        desk.learning.start()
        return desk.status()

    @api.post("/stop")
    def stop() -> dict[str, Any]:
        desk.learning.stop()
        return desk.status()

    return api
