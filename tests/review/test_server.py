import io
import json
import socket

import numpy as np
import pytest
from PIL import Image

from ipm_wsss.cli.main import main
from ipm_wsss.report.pictures import COLOURS
from ipm_wsss.report.results import key_of
from reviewing import IMAGE, ORIGIN, Tab
from support import contents

KEY = key_of(IMAGE)
STROKE = dict(kind="stroke", value=1, radius=2, points=[(5, 5)])


@pytest.fixture(scope="module")
def reader(dino_run):
    """For requests that must change nothing."""
    before = contents(dino_run)
    yield Tab(dino_run)
    assert contents(dino_run) == before


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/token/", {}, 200),
        ("/token/", {"Host": "127.0.0.1:9000"}, 200),
        ("/", {}, 403),
        ("/other/", {}, 403),
        ("/tökén/status", {}, 403),
        (f"/images/{KEY}/photo?side=9", {}, 403),
        ("/token/", {"Host": "elsewhere.example"}, 400),
        ("/token/status", {"Origin": "http://elsewhere.example"}, 403),
        (f"/token/images/{IMAGE}/photo?side=9", {}, 404),
        ("/token/images/..%2Frun.json/photo?side=9", {}, 404),
        ("/token/run.json", {}, 404),
        (f"/token/images/{KEY}/layer?side=9&name=../masks", {}, 404),
        (f"/token/images/{KEY}/photo?side=99999", {}, 400),
        (f"/token/images/{KEY}/photo?side=9&box=0&box=0&box=999&box=9", {}, 409),
    ],
)
def test_it_answers_only_its_own_page_about_the_runs_images(reader, path, headers, status):
    answer = reader.client.get(path, headers=headers)
    assert answer.status_code == status
    assert status == 200 or (answer.mimetype == "text/plain" and "shapes" not in answer.text)


@pytest.mark.parametrize("origin", [None, "null", "http://localhost:9000"])
@pytest.mark.parametrize("path", [f"images/{KEY}/edit", "learn"])
def test_a_change_needs_the_pages_origin(reader, path, origin):
    headers = {"Origin": origin} if origin else {}
    assert reader.client.post(f"/token/{path}", json=STROKE, headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 400),
        (json.dumps(STROKE | dict(points=[])), 400),
        (json.dumps(STROKE | dict(radius=float("nan"))), 400),
        (json.dumps(STROKE | dict(value=99)), 409),
        (json.dumps(dict(kind="click", value=1, point=(64, 0))), 409),
        (json.dumps(dict(kind="undo", step=7)), 409),
    ],
)
def test_a_faulty_edit_is_refused(tab, body, status):
    answer = tab.client.post(f"/token/images/{KEY}/edit", data=body, headers=ORIGIN)
    assert answer.status_code == status
    assert not (tab.run / "corrections").exists()


def test_a_part_of_the_mask_shows_its_pixels_and_the_marks(tab):
    tab.dab(12.5, 21.5, value=2, radius=0.5)
    view = dict(name="masks", side=8, box=[10, 20, 18, 24])
    layer = Image.open(io.BytesIO(tab.get(f"images/{KEY}/layer", **view).data))
    expected = tab.desk.sheet.results.run.mask(IMAGE)[20:24, 10:18].copy()
    expected[1, 2] = 2
    assert np.array_equal(np.array(layer.convert("RGBA"))[..., :3], COLOURS[expected])
    assert Image.open(io.BytesIO(tab.get(f"images/{KEY}/photo", **view).data)).size == (8, 4)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("metrics.json", "metrics.json is damaged"),
        ("last_run.json", "last_run.json is damaged"),
        ("mended_tags.json", "mended_tags.json is damaged. Mend it"),
    ],
)
def test_the_command_names_a_damaged_file(own_run, capsys, file, message):
    (own_run / file).write_text("[1")
    assert main(["review", str(own_run)]) == 2
    assert message in capsys.readouterr().err


def test_the_command_refuses_a_folder_that_is_no_run(tmp_path, capsys):
    assert main(["review", str(tmp_path)]) == 2
    assert "is not the folder of a run" in capsys.readouterr().err
    assert contents(tmp_path) == {}


def test_the_command_says_that_a_port_is_taken(dino_run, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["review", str(dino_run), "--port", str(taken.getsockname()[1])]) == 2
    assert "Choose another --port" in capsys.readouterr().err
