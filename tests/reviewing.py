"""A review for tests: asked directly as its page would, or served to a browser."""

import json
from contextlib import contextmanager
from threading import Thread

import pytest

from ipm_wsss.report.results import key_of
from ipm_wsss.review.desk import Desk
from ipm_wsss.store.masks import read_mask

pytest.importorskip("flask")
pytest.importorskip("waitress")

from werkzeug.serving import make_server

from ipm_wsss.review.server import application

IMAGE, OTHER = "shapes_0001", "shapes_0002"
ORIGIN = {"Origin": "http://localhost"}


class Tab:
    """Tabs share a `desk` if they are of one review."""

    def __init__(self, run, desk=None):
        self.run, self.desk = run, desk or Desk(run)
        self.client = application(self.desk, "token").test_client()

    def get(self, path, **query):
        return self.client.get(f"/token/{path}", query_string=query)

    def about(self, image=IMAGE):
        return self.get(f"images/{key_of(image)}/about", name="masks").json

    def send(self, kind, image=IMAGE, **edit):
        address = f"/token/images/{key_of(image)}/edit"
        return self.client.post(address, json=dict(edit, kind=kind), headers=ORIGIN)

    def edit(self, kind, image=IMAGE, **edit):
        answer = self.send(kind, image, **edit)
        assert answer.status_code == 200, answer.text
        return answer.json

    def dab(self, x, y, value=1, image=IMAGE, radius=2):
        """Returns the step to undo it by."""
        return self.edit("stroke", image, value=value, radius=radius, points=[(x, y)])["step"]


def marks(run, image=IMAGE):
    return read_mask(run / f"corrections/{image}.png")


def mends(run):
    return json.loads((run / "mended_tags.json").read_text())


@contextmanager
def served(run):
    """The page's address. Unlike the command's, this server is within the test's process."""
    server = make_server("127.0.0.1", 0, application(Desk(run), "token"), threaded=True)
    Thread(target=server.serve_forever, args=(0.02,)).start()
    try:
        yield f"http://127.0.0.1:{server.port}/token/"
    finally:
        server.shutdown()
