"""tests/models/test_reference.py shows that converted weights compute what the authors' do."""

import pytest
import torch
from mmseg.registry import MODELS

from ipm_wsss.cli.main import main
from ipm_wsss.store.weights import read_checkpoint
from support import config


@pytest.fixture(scope="module")
def theirs():
    """IRNet's classifier for three classes. One number stands for each tensor."""
    backbone = MODELS.build(config("irnet/cam_r50_paper_voc.py").model.backbone).state_dict()
    shapes = {f"resnet50.{key}": value.shape for key, value in backbone.items()}
    shapes |= {"classifier.weight": (3, 2048, 1, 1), "stage1.0.weight": (64, 3, 7, 7)}
    return {key: torch.ones(()).expand(shape) for key, shape in shapes.items()}


def convert(state, kind, folder):
    torch.save(state, folder / "theirs.pth")
    words = [folder / "theirs.pth", "--from", kind, "--out", folder / "ours.pth"]
    return main(["convert", *map(str, words)])


def test_any_number_of_classes_and_no_overwriting(theirs, tmp_path, capsys):
    assert convert(theirs, "irnet-cam", tmp_path) == 0
    assert "configs/irnet/cam_r50_paper_voc.py" in capsys.readouterr().out
    assert len(read_checkpoint(tmp_path / "ours.pth")["state_dict"]["head.classifier.weight"]) == 3
    assert convert(theirs, "irnet-cam", tmp_path) == 2
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "named"),
    [
        ("seam", "unexpected: resnet50.conv1.weight"),
        ("irnet-edge", "unexpected: classifier.weight"),
        ("irnet_cam", "Did you mean 'irnet-cam'"),
    ],
)
def test_a_wrong_format_names_the_keys(theirs, tmp_path, capsys, kind, named):
    assert convert(theirs, kind, tmp_path) == 2
    assert named in capsys.readouterr().err
    assert not (tmp_path / "ours.pth").exists()
