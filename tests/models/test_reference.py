"""Our networks and walk against outputs of the authors' own code."""

import re

import torch
from mmseg.registry import MODELS

from ipm_wsss.ops import random_walk
from ipm_wsss.store.weights import load_weights
from support import config, reference, reference_weights


def loaded(config_name, reference_name, rename, tmp_path, **options):
    model = MODELS.build(config(config_name, **{"model.precision": "float32"}, **options).model)
    torch.save(reference_weights(reference_name, rename), tmp_path / "weights.pth")
    load_weights(model, tmp_path / "weights.pth")
    return model.eval().requires_grad_(False)


def renamer(*rules):
    def rename(key):
        for pattern, replacement in rules:
            if re.match(pattern, key):
                return re.sub(pattern, replacement, key, count=1)
        return None

    return rename


def assert_within_1e_3(ours, theirs):
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)


def test_irnet_cam(tmp_path):
    expected = reference("irnet_cam")
    rename = renamer((r"resnet50\.", "backbone."), (r"classifier\.", "head.classifier."))
    model = loaded("irnet/cam_r50_paper_voc.py", "irnet_cam", rename, tmp_path)
    assert_within_1e_3(model.view_maps(expected["image"])[0], expected["cam"])


def test_irnet_edge(tmp_path):
    def lateral(match):
        head = {"edge": "edge_head", "dp": "displacement_head"}[match[1]]
        level = int(match[2])
        block = {6: "coarse", 7: "fine"}.get(level, f"laterals.{level - 1}")
        return f"{head}.{block}.{('conv', 'norm')[int(match[3])]}."

    expected = reference("irnet_edge")
    rename = renamer(
        (r"resnet50\.", "backbone."),
        (r"fc_edge6\.", "edge_head.output."),
        (r"fc_dp7\.3\.", "displacement_head.output."),
        (r"fc_(edge|dp)(\d)\.([01])\.", lateral),
    )
    model = loaded("irnet/edge_r50_paper_voc.py", "irnet_edge", rename, tmp_path)
    assert_within_1e_3(model.edges(expected["image"]), expected["edge"])


def test_irnet_walk():
    expected = reference("irnet_walk")
    assert_within_1e_3(random_walk(expected["scores"], expected["edge"]), expected["walked"])


def test_deeplabv2(tmp_path):
    def block(match):
        number = {"reduce": 1, "conv3x3": 2, "increase": 3}.get(match[3])
        part = f"{match[4]}{number}" if number else f"downsample.{int(match[4] == 'bn')}"
        return f"backbone.layer{int(match[1]) - 1}.{int(match[2]) - 1}.{part}."

    expected = reference("deeplabv2")
    rename = renamer(
        (r"base\.layer1\.conv1\.(conv|bn)\.", r"backbone.\g<1>1."),
        (r"base\.layer(\d)\.block(\d+)\.(\w+)\.(conv|bn)\.", block),
        (r"base\.aspp\.c(\d)\.", r"decode_head.branches.\1."),
    )
    caffe = {"model.backbone.style": "caffe"}
    model = loaded("deeplabv2/deeplabv2_r101_paper_voc.py", "deeplabv2", rename, tmp_path, **caffe)
    assert_within_1e_3(model.scale_logits(expected["image"])["1"][0], expected["logits"])
    assert_within_1e_3(model(expected["image"], mode="tensor")[0], expected["multi_scale"])
