"""The frozen encoders: one contract, and the same features on every runtime."""

import subprocess
import sys
from copy import deepcopy
from importlib.util import find_spec

import pytest
import torch
from torch.testing import assert_close

from ipm_wsss.errors import InputError
from ipm_wsss.models.backbones import compiled, conversion
from ipm_wsss.models.backbones.dinov2 import DinoV2
from ipm_wsss.models.backbones.resnet import FrozenNormResNet
from ipm_wsss.models.backbones.timm_vit import TimmViT
from support import TINY_DINO, run_dino, stages


def units(tokens, grid):
    return torch.nn.functional.normalize(tokens, dim=-1).mT.unflatten(2, grid)


@pytest.mark.parametrize("registers", [0, 4])
def test_dinov2_equals_that_of_transformers(registers, tmp_path):
    hub = pytest.importorskip("transformers")
    size = dict(hidden_size=64, num_hidden_layers=2, num_attention_heads=1, mlp_ratio=1)
    kind = hub.Dinov2WithRegistersModel if registers else hub.Dinov2Model
    theirs = kind(kind.config_class(**size, image_size=518, patch_size=14)).eval()
    for weight in theirs.parameters():
        weight.data += 0.05 * torch.randn_like(weight)
    theirs.save_pretrained(tmp_path)
    ours = DinoV2((64, 2, 64, False), str(tmp_path / "model.safetensors"), registers, patches=12)
    ours.init_weights()
    image = torch.randn(1, 3, 42, 56)
    expected = theirs(image).last_hidden_state[:, 1 + registers :]
    assert_close(ours(image)[0], units(expected, (3, 4)), atol=1e-4, rtol=0)


def test_a_timm_vit_gives_timms_own_features():
    pytest.importorskip("timm")
    encoder, image = TimmViT("test_vit", patches=12, depths=(0.5, 1)), torch.randn(1, 3, 48, 64)
    patches = encoder.encode(image)
    expected = encoder.vit.forward_features(image * encoder.gain + encoder.offset)[:, 1:]
    assert_close(patches.features, units(expected, (3, 4)), atol=1e-4, rtol=0)
    assert len(patches.levels) == 2 and 0.5 < patches.attention.sum() < 1
    with pytest.raises(InputError, match="resnet18"):
        TimmViT("resnet18")


def test_a_run_on_a_timm_vit(shapes, tmp_path, monkeypatch):
    pytest.importorskip("timm")
    monkeypatch.setattr("support.TINY_DINO", TINY_DINO[1:])
    options = ["features.model.backbone.name=test_vit"]
    assert run_dino(shapes, tmp_path / "run", "--recipe", "dino-timm", options=options) == 0
    assert stages(tmp_path / "run")["validation"]["images"] == 3


@pytest.fixture
def converting(monkeypatch, tmp_path):
    """Tiny networks are converted too, into an empty cache."""
    monkeypatch.setattr(compiled, "_FEWEST_WEIGHTS", 0)
    monkeypatch.setattr(conversion, "CACHE", tmp_path)


def assert_as_torch(encoder, image):
    found = encoder.encode(image)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "_FEWEST_WEIGHTS", float("inf"))
        assert_close(vars(found), vars(encoder.encode(image)), atol=1e-4, rtol=0)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("openvino") or torch.__version__ < "2.6", reason="no OpenVINO")
def test_openvino_gives_torchs_features_and_its_graph_serves_only_the_same_network(
    converting, monkeypatch
):
    encoder, image = (
        DinoV2((64, 2, 32, False), patches=12, depths=(0.5, 1)),
        torch.randn(1, 3, 9, 9),
    )
    assert_as_torch(encoder, image)
    assert_as_torch(encoder, torch.randn(3, 3, 9, 70))
    assert all(encoder._compiled._graphs.values())

    def refuse(*_):
        raise conversion.ConversionError("no")

    monkeypatch.setattr(conversion, "_convert_apart", refuse)
    again, deeper = deepcopy(encoder), deepcopy(encoder)
    again.patches, deeper.depths = 20, (1, 1)
    assert_as_torch(again, image)
    assert all(again._compiled._graphs.values())
    (kept,) = conversion.CACHE.glob("*.bin")
    content = kept.read_bytes()
    kept.unlink()  # not overwritten, as it is mapped
    kept.write_bytes(content.replace(b"\0\0\x80?", b"\0\0\0@"))  # each 1.0 becomes 2.0
    with pytest.warns(UserWarning, match="other results"):
        assert_as_torch(deepcopy(encoder), image)
    encoder.layernorm.bias.normal_()
    for other in (deeper, encoder):
        with pytest.warns(UserWarning, match="PyTorch takes over"):
            assert_as_torch(other, image)


def test_openvino_is_imported_without_its_telemetry():
    code = (
        "from ipm_wsss.models.backbones.conversion import quiet_openvino; quiet_openvino();"
        "from openvino.tools.ovc import telemetry_utils; print(telemetry_utils.tm.__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("_stub\n")


def test_images_of_several_shapes_get_the_features_that_each_has_alone():
    encoder = DinoV2((64, 2, 32, False), patches=12, depths=(0.5, 1))
    images = [torch.randn(3, *size) for size in ((30, 40), (40, 30), (61, 80), (9, 70))]
    for image, found in zip(images, encoder.encode_each(images), strict=True):
        alone = encoder.encode(image[None])
        assert_close(found.levels, tuple(level[0] for level in alone.levels), atol=1e-5, rtol=0)
        assert_close(found.attention, alone.attention[0])


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("openvino") or torch.__version__ < "2.6", reason="no OpenVINO")
def test_a_resnet_runs_through_openvino_at_any_size_unless_it_trains(converting, monkeypatch):
    monkeypatch.setattr(conversion, "_KEPT", 1)
    for end in (".xml", ".bin"):
        (conversion.CACHE / f"older{end}").touch()
    settings = dict(strides=(1, 2, 1, 1), dilations=(1, 1, 2, 4), ceil_mode=True, width=8)
    network = FrozenNormResNet(50, **settings)
    network.eval()
    for shape in ((1, 3, 65, 66), (2, 3, 131, 96), (3, 3, 67, 200)):
        trained = network(images := torch.randn(shape))
        with torch.no_grad():
            assert_close(network(images), trained, atol=1e-4, rtol=1e-3)
        assert trained[-1].requires_grad
    assert all(network._compiled["_levels"]._graphs.values())
    assert [path.stem != "older" for path in conversion.CACHE.iterdir()] == [True, True]
