"""Our networks, losses and walk against outputs of the authors' own code."""

import pytest
import torch
from mmseg.registry import MODELS

from ipm_wsss.models.losses.eps import saliency_loss
from ipm_wsss.models.losses.seam import View, seam_losses
from ipm_wsss.ops import random_walk
from ipm_wsss.ops.affinity import half_disc
from ipm_wsss.pipeline.convert import convert
from ipm_wsss.store.weights import load_weights
from support import config, reference, reference_weights


@pytest.fixture
def converted(tmp_path):
    def model(name, kind, prefix=""):
        theirs, ours = tmp_path / "theirs.pth", tmp_path / "ours.pth"
        torch.save({prefix + key: value for key, value in reference_weights(name).items()}, theirs)
        built = MODELS.build(
            config(convert(theirs, kind, ours), **{"model.precision": "float32"}).model
        )
        load_weights(built, ours)
        theirs.unlink(), ours.unlink()  # up to 400 MB each
        return built.eval().requires_grad_(False)

    return model


def assert_within_1e_3(ours, theirs):
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)


def test_irnet_cam(converted):
    expected, model = reference("irnet_cam"), converted("irnet_cam", "irnet-cam")
    assert_within_1e_3(model.view_maps(expected["image"], torch.arange(1, 21))[0], expected["cam"])


def test_irnet_edge(converted):
    expected, model = reference("irnet_edge"), converted("irnet_edge", "irnet-edge", "module.")
    assert_within_1e_3(model.edges(expected["image"]), expected["edge"])


def test_irnet_walk():
    expected = reference("irnet_walk")
    assert_within_1e_3(random_walk(expected["scores"], expected["edge"]), expected["walked"])


@pytest.fixture(autouse=True)
def in_torch(monkeypatch):
    """Each conversion would take longer than all these tests. test_encoders.py has one."""
    monkeypatch.setattr("ipm_wsss.models.backbones.compiled._FEWEST_WEIGHTS", float("inf"))


def test_seam(converted):
    expected = reference("seam")
    view = converted("seam", "seam", "module.").view(expected["image"]).enlarged()
    assert_within_1e_3(view.raw[0, :, ::4, ::4], expected["cam"])
    assert_within_1e_3(view.refined[0, :, ::4, ::4], expected["refined"])


def test_seam_losses():
    expected = reference("seam_loss")
    views = [(expected[f"cam{n}"], expected[f"refined{n}"]) for n in (1, 2)]
    views = [View(raw, refined, raw.shape[-2:]) for raw, refined in views]
    losses = seam_losses(*views, expected["tags"])
    names = ("cls", "min_pool", "er", "ecr")
    torch.testing.assert_close(losses, {f"loss_{name}": expected[name] for name in names})


def test_affinitynet(converted):
    expected = reference("affinitynet")
    links = converted("affinitynet", "affinitynet").links(expected["image"])
    dense = torch.eye(12 * 16)
    for affinities, (dy, dx) in zip(links, half_disc(5), strict=True):
        for y in range(12 - 4):  # the authors leave out the pairs that start near a border
            for x in range(4, 16 - 4):
                one, other = y * 16 + x, (y + dy) * 16 + x + dx
                dense[one, other] = dense[other, one] = affinities[y, x]
    assert_within_1e_3(dense, expected["affinity"])


def test_eps(converted):
    expected, model = reference("eps"), converted("eps", "eps")
    logits = model.head.logits(model.backbone(expected["image"]))[0]
    assert_within_1e_3(logits.roll(-1, dims=0), expected["cam"])
    assert_within_1e_3(model(expected["image"])[0, 0], expected["cam"].softmax(dim=0)[:-1])


def test_eps_loss():
    expected = reference("eps_loss")
    loss = saliency_loss(expected["cam"].roll(1, dims=1), expected["saliency"], expected["tags"])
    torch.testing.assert_close(loss, expected["loss"])


def test_deeplabv2(converted):
    expected, model = reference("deeplabv2"), converted("deeplabv2", "deeplab-pytorch")
    assert_within_1e_3(model.scale_logits(expected["image"])["1"][0], expected["logits"])
    assert_within_1e_3(model(expected["image"], mode="tensor")[0], expected["multi_scale"])
