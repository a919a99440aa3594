"""IPM on against off, on made-up levels in which the classifier sees only an object's head."""

import pytest
import torch
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import nn

from ipm_wsss.models.ipm_classifier import IpmClassifier
from support import config

_SIDE, _BODY = 12, 6


class Levels(nn.Module):
    """Of two classes: the first level shows each one's body, and the last only its head."""

    level_channels = (2, 2)

    def forward(self, images):
        return images[:, :2], images[:, 2:]


def batch(size):
    images, samples = 0.1 * torch.rand(size, 4, _SIDE, _SIDE), []
    for number, image in enumerate(images):
        index, (top, left) = number % 2, torch.randint(_SIDE - _BODY, (2,))
        image[index, top : top + _BODY, left : left + _BODY] += 4
        image[2 + index, top : top + 3, left : left + _BODY] += 1
        image[2 + index, top + 3 : top + _BODY, left : left + _BODY] += 0.12
        samples.append(SegDataSample(metainfo=dict(tags=[index + 1], ori_shape=(_SIDE, _SIDE))))
    return images, samples


def iou(model):
    images, samples = batch(8)
    with torch.no_grad():
        found = torch.cat([s.pred_sem_seg.data for s in model.eval()(images, samples, "predict")])
    found, true = found > 0, images[:, :2].amax(dim=1) > 1
    return (found & true).sum() / (found | true).sum()


@pytest.mark.parametrize("schedule", ["paper", "short"])
def test_trained_branches_find_the_body_that_the_classifier_misses(schedule, monkeypatch):
    monkeypatch.setitem(MODELS.module_dict, "Levels", Levels)
    settings = config(f"ipm/ipm-irnet_r50_{schedule}_voc.py").model
    model = IpmClassifier(
        dict(type="Levels"),
        dict(settings.head, num_classes=3),
        dict(type="IpmNeck", channels=16, attention_channels=4),
        dict(settings.branch_head, num_classes=3),
        test_cfg=dict(threshold=0.4, stride=1),
        precision="float32",
    )
    nn.init.dirac_(model.classifier.head.classifier.weight)
    model.classifier.test_cfg = model.test_cfg
    off, untrained = iou(model.classifier), iou(model)

    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(100):
        optimiser.zero_grad()
        sum(model.train()(*batch(4), mode="loss").values()).backward()
        optimiser.step()
    assert max(off, untrained) < 0.6 and iou(model) > 0.85
