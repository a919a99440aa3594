"""A damaged file of a run is made again by `run`, and named by the commands that only read."""

import pytest
import torch

from ipm_wsss.cli.main import main
from ipm_wsss.engine import runner
from ipm_wsss.engine.config import parse_options
from ipm_wsss.errors import InputError
from support import config, masks_of, run_dino, stages, weights


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("harm", "files"),
    [
        (cut, ["segmenter/weights.pth", "features/shapes_0001.npz", "prototypes/weights.pth"]),
        (flip_a_byte, ["segmenter/weights.pth", "seeds/shapes_0001.npz"]),
        (cut, ["seeds/shapes_0001.npz", "masks/shapes_0001.png", "validation/shapes_0008.png"]),
        (cut, ["records/masks.json", "records/segmenter.json", "records/features.json"]),
        (cut, ["ipm-wsss-images.json", "segmenter/config.py", "metrics.json", "report.html"]),
    ],
)
def test_run_makes_it_again(dino_run, own_run, shapes, tmp_path, harm, files):
    for file in files:
        harm(own_run / file)
    assert run_dino(shapes, own_run) == 0
    for stage in ("masks", "validation"):
        assert masks_of(own_run / stage) == masks_of(dino_run / stage)
    assert stages(own_run)["seeds"]["IoU"] == stages(dino_run)["seeds"]["IoU"]
    torch.testing.assert_close(weights(own_run, "segmenter"), weights(dino_run, "segmenter"))
    assert not (own_run / "corrections").exists()
    assert main(["export", str(own_run), "--format", "mmseg", "--out", str(tmp_path / "out")]) == 0


@pytest.mark.parametrize(
    ("file", "commands"),
    [
        ("segmenter/weights.pth", ["predict", "mmseg"]),
        ("segmenter/config.py", ["predict", "mmseg"]),
        ("masks/shapes_0001.png", ["mmseg", "coco"]),
        ("ipm-wsss-images.json", ["mmseg", "coco"]),
        ("run.json", ["predict", "coco", "run"]),
    ],
)
def test_other_commands_name_it(own_run, shapes, tmp_path, capsys, file, commands):
    cut(own_run / file)
    for command in commands:
        words = ["export", own_run, "--format", command, "--out", tmp_path / "out"]
        if command == "predict":
            words = [command, own_run, shapes / "JPEGImages", "--out", tmp_path / "out"]
        status = run_dino(shapes, own_run) if command == "run" else main([*map(str, words)])
        assert status == 2 and str(own_run / file) in capsys.readouterr().err
        assert not (tmp_path / "out").exists()


def test_a_run_goes_on_without_its_manifest(dino_run, own_run, shapes):
    (own_run / "run.json").unlink()
    assert run_dino(shapes, own_run) == 0
    assert stages(own_run) == stages(dino_run)


def test_a_stage_by_hand_names_it(own_run, shapes):
    cut(own_run / "seeds/shapes_0001.npz")
    folders = parse_options([f"data_root={shapes}", f"run_dir={own_run}"])
    with pytest.raises(InputError, match=r"shapes_0001\.npz is damaged"):
        runner.test(config("dino/masks_voc.py", **folders))


def test_a_summary_that_someone_changed_is_set_aside(own_run, shapes, capsys):
    for name in ("suspects.csv", "segmenter/config.py"):
        with (own_run / name).open("a") as file:
            file.write("# mine\n")
    assert run_dino(shapes, own_run) == 0
    assert "set_aside" in capsys.readouterr().err
    for name in ("suspects.csv", "segmenter/config.py"):
        assert (own_run / "set_aside" / name).read_text().endswith("# mine\n")
