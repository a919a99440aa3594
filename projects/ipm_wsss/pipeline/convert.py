"""Checkpoints that the base methods' authors released, under the keys of our `paper` configs."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from mmseg.registry import MODELS

from ..engine.config import fit_to_classes, read_config
from ..engine.settings import import_modules
from ..errors import unknown
from ..store.files import new_path
from ..store.weights import WEIGHTS_FORMAT, check_fit, read_checkpoint, write_checkpoint
from .plan import CONFIGS

_Rule = tuple[str, str | Callable[[re.Match], str]]


class Format(NamedTuple):
    config: str
    rules: Sequence[_Rule]  # the first that matches a key's start renames it
    unused: tuple[str, ...] = ()  # second names of the same tensors, and what we do not need
    classifier: str = ""  # our key that tells the number of classes
    background: str = "first"  # among that tensor's rows: first, last or absent


def _irnet_lateral(match: re.Match) -> str:
    head, level = dict(edge="edge_head", dp="displacement_head")[match[1]], int(match[2])
    block = {6: "coarse", 7: "fine"}.get(level, f"laterals.{level - 1}")
    return f"{head}.{block}.{('conv', 'norm')[int(match[3])]}."


def _deeplab_block(match: re.Match) -> str:
    number = dict(reduce=1, conv3x3=2, increase=3).get(match[3])
    part = f"{match[4]}{number}" if number else f"downsample.{int(match[4] == 'bn')}"
    return f"backbone.layer{int(match[1]) - 1}.{int(match[2]) - 1}.{part}."


_RESNET38 = (r"(conv1a|b\d(_\d)?|bn7)\.", r"backbone.\g<0>")
_FC8 = (r"fc8\.", "head.classifier.")
_IRNET_ALIASES = ("stage", "backbone.", "newly_added.", "edge_layers.", "dp_layers.")

FORMATS = {
    "irnet-cam": Format(
        "irnet/cam_r50_paper_voc.py",
        [(r"resnet50\.", "backbone."), (r"classifier\.", "head.classifier.")],
        _IRNET_ALIASES,
        "head.classifier.weight",
        "absent",
    ),
    "irnet-edge": Format(
        "irnet/edge_r50_paper_voc.py",
        [
            (r"resnet50\.", "backbone."),
            (r"fc_edge6\.", "edge_head.output."),
            (r"fc_dp7\.3\.", "displacement_head.output."),
            (r"fc_(edge|dp)(\d)\.([01])\.", _irnet_lateral),
        ],
        (*_IRNET_ALIASES, "mean_shift.", "fc_dp7.4.", "path_indices", "disp_target"),
    ),
    "seam": Format(
        "seam/seam_r38_paper_voc.py",
        [
            _RESNET38,
            _FC8,
            (r"f8_3\.", "head.fine."),
            (r"f8_4\.", "head.coarse."),
            (r"f9\.", "head.embedding."),
        ],
        classifier="head.classifier.weight",
    ),
    "affinitynet": Format(
        "seam/affinity_r38_paper_voc.py",
        [
            _RESNET38,
            (r"f8_([345])\.", lambda match: f"head.laterals.{int(match[1]) - 3}."),
            (r"f9\.", "head.embedding."),
        ],
    ),
    "eps": Format(
        "eps/eps_r38_paper_voc.py", [_RESNET38, _FC8], (), "head.classifier.weight", "last"
    ),
    "deeplab-pytorch": Format(
        "deeplabv2/deeplabv2_r101-caffe_paper_voc.py",
        [
            (r"base\.layer1\.conv1\.(conv|bn)\.", r"backbone.\g<1>1."),
            (r"base\.layer(\d)\.block(\d+)\.(\w+)\.(conv|bn)\.", _deeplab_block),
            (r"base\.aspp\.c(\d)\.", r"decode_head.branches.\1."),
        ],
        classifier="decode_head.branches.0.bias",
    ),
}


def convert(checkpoint: Path, kind: str, out: Path) -> str:
    """Returns the config that the new file fits."""
    if kind not in FORMATS:
        raise unknown("checkpoint format", kind, FORMATS)
    form = FORMATS[kind]
    theirs = read_checkpoint(checkpoint)["state_dict"]
    names = {key: str(key).removeprefix("module.") for key in theirs}
    ours = {
        _renamed(name, form.rules): theirs[key]
        for key, name in names.items()
        if not name.startswith(form.unused)
    }
    config = read_config(CONFIGS / form.config)
    rows = ours.get(form.classifier)
    if isinstance(rows, torch.Tensor) and rows.ndim:
        fit_to_classes(config.model, max(2, len(rows) + (form.background == "absent")))
        ours[form.classifier] = rows.roll(int(form.background == "last"), dims=0)
    import_modules(config)
    with torch.device("meta"):
        model = MODELS.build(config.model)
    check_fit(ours, model, f"{checkpoint} is not a checkpoint of the format {kind}")
    with new_path(out) as scratch:
        write_checkpoint(scratch, dict(meta=dict(format=WEIGHTS_FORMAT), state_dict=ours))
    return form.config


def _renamed(key: str, rules: Sequence[_Rule]) -> str:
    for pattern, replacement in rules:
        if re.match(pattern, key):
            return re.sub(pattern, replacement, key, count=1)
    return key
