"""The instance head, and the leak by which it is mixed with the prototypes."""

import pytest
import torch
import torch.nn.functional as F

from ipm_wsss.models.heads.instances import InstanceHead
from ipm_wsss.models.heads.leak import LeakMeter

AIR, BRAIN, TUMOUR = range(3)


def features_of(kinds):
    return F.normalize(F.one_hot(kinds, 8) + 0.05 * torch.randn(*kinds.shape, 8), dim=-1).permute(
        2, 0, 1
    )


def scan(tumour):
    kinds = torch.full((8, 8), AIR)
    kinds[1:7, 1:7] = BRAIN
    kinds[2:4, 2:4] = TUMOUR if tumour else BRAIN
    return kinds


def trained(images, tags, has_background):
    head = InstanceHead([8], tags.shape[1] + 1, owned=2)
    optimiser = torch.optim.AdamW(head.parameters(), 0.05)
    for _ in range(80):
        optimiser.zero_grad()
        head.loss([features_of(kinds) for kinds in images], tags, has_background).backward()
        optimiser.step()
    return head


def test_images_without_the_tag_teach_what_the_class_is_not():
    head = trained([scan(True), scan(False)], torch.tensor([[1.0], [0]]), True)
    logits = head(features_of(scan(True)))[0]
    assert torch.equal(logits > logits.max() / 2, scan(True) == TUMOUR)
    assert head(features_of(scan(False))).max() < logits.max() / 2


def test_without_a_background_every_patch_gets_its_own_class():
    pairs = [(0, 1), (1, 2), (2, 0)]
    images = [torch.tensor(pair).repeat_interleave(3).expand(4, -1) for pair in pairs]
    head = trained(images, F.one_hot(torch.tensor(pairs), 3).sum(dim=1).float(), False)
    assert all(torch.equal(head(features_of(kinds)).argmax(dim=0), kinds) for kinds in images)


@pytest.mark.parametrize(("marked", "leak"), [((TUMOUR,), 0), ((BRAIN, TUMOUR), 1)])
def test_a_map_leaks_as_far_as_it_marks_what_untagged_images_have(marked, leak):
    meter = LeakMeter(1, 0.5)
    maps = [0.8 * torch.isin(scan(tumour), torch.tensor(marked))[None] for tumour in (True, False)]
    meter.observe(maps, torch.tensor([[1.0], [0]]))
    assert meter.leaks().item() == pytest.approx(leak, abs=1e-3)
