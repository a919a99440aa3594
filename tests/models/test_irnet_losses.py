import math

import pytest
import torch

from ipm_wsss.models.losses.irnet import affinity_losses, displacement_losses, label_pairs
from ipm_wsss.ops.affinity import path_affinity

# At radius 2 the sources are (0, 1) and (0, 2), each with partners right, down-left, down and
# down-right. Background pairs: (0,1)-(1,0). Foreground: (0,2)-(0,3), (0,2)-(1,2).
# Different: (0,1)-(0,2), (0,1)-(1,2), (0,2)-(1,3). The two that touch (1, 1) are dropped.
LABELS = torch.tensor([[[0, 0, 1, 1], [0, 255, 1, 2]]])


def test_affinity_losses_by_hand():
    edge = torch.tensor([[[0.0, 0.1, 0.2, 0.5], [0.3, 0.0, 0.4, 0.8]]])
    losses = affinity_losses(path_affinity(edge, 2), label_pairs(LABELS, 2))
    background, foreground = -math.log(0.7), -(math.log(0.5) + math.log(0.6)) / 2
    different = -(math.log(0.2) + math.log(0.4) + math.log(0.8)) / 3
    assert losses["loss_positive"] == pytest.approx((background + foreground) / 4, abs=1e-4)
    assert losses["loss_negative"] == pytest.approx(different / 2, abs=1e-4)


def test_displacement_losses_by_hand():
    rows, columns = torch.meshgrid(torch.arange(2.0), torch.arange(4.0), indexing="ij")
    pairs = label_pairs(LABELS, 2)
    at_one_centre = displacement_losses(torch.stack([1 - rows, 2 - columns])[None], pairs, 2)
    still = displacement_losses(torch.zeros(1, 2, 2, 4), pairs, 2)
    assert (at_one_centre["loss_displacement_fg"], at_one_centre["loss_displacement_bg"]) == (
        0,
        0.5,
    )
    assert (still["loss_displacement_fg"], still["loss_displacement_bg"]) == (0.25, 0)


def test_no_sure_pixels_give_no_loss():
    pairs = label_pairs(torch.full((1, 3, 4), 255), 2)
    assert sum(affinity_losses(path_affinity(torch.rand(1, 3, 4), 2), pairs).values()) == 0
