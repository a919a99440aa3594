from PIL import Image

from support import contents, paint, run_dino


def test_a_run_draws_overlays_and_keeps_them_up_to_date(own_run, shapes, capsys):
    assert run_dino(shapes, own_run, "--until", "masks", "--overlays") == 0
    assert len(contents(own_run / "overlays")) == 7
    Image.new("RGB", (4, 4)).save(own_run / "overlays/shapes_0001.overlay.jpg")
    before = contents(own_run / "overlays")
    for name in ("shapes_0001", "shapes_0002"):
        paint(own_run / f"masks/{name}.png", 3, corner=40)
    assert run_dino(shapes, own_run, "--until", "masks") == 0
    after = contents(own_run / "overlays")
    assert after["shapes_0001.overlay.jpg"] == before["shapes_0001.overlay.jpg"]
    assert after["shapes_0002.overlay.jpg"] != before["shapes_0002.overlay.jpg"]
    assert "not drawn again" in capsys.readouterr().err
