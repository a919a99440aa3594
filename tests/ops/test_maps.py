import numpy as np
import pytest
import torch
from PIL import Image

from ipm_wsss.ops.maps import resize_labels, to_mask
from ipm_wsss.structures import Cam


def test_a_mask_has_class_ids_and_ties_go_to_the_background():
    scores = torch.tensor([[[0.9, 0.1, 0.25, 0.0]], [[0.5, 0.6, 0.1, 0.0]]])
    cam = Cam(torch.tensor([3, 254]), scores, torch.tensor(0.25), (1, 4))
    assert to_mask(cam).tolist() == [[3, 254, 0, 0]]


def test_a_background_map_competes_pixel_by_pixel():
    cam = Cam(torch.tensor([2]), torch.full((1, 1, 2), 0.5), torch.tensor([[0.9, 0.1]]), (2, 4))
    assert to_mask(cam).tolist() == [[0, 0, 2, 2]] * 2


def test_no_tags_is_all_background():
    cam = Cam(torch.zeros(0, dtype=torch.long), torch.zeros(0, 2, 2), torch.tensor(0.2), (3, 5))
    assert to_mask(cam).tolist() == [[0] * 5] * 3


@pytest.mark.parametrize(("side", "grid"), [(321, 41), (321, 21), (512, 128)])
def test_labels_shrink_as_in_pil(side, grid):
    labels = torch.randint(256, (side, side), dtype=torch.uint8)
    expected = Image.fromarray(labels.numpy()).resize((grid, grid), Image.Resampling.NEAREST)
    np.testing.assert_array_equal(resize_labels(labels[None], (grid, grid))[0], expected)


def test_a_narrow_lead_is_unsure_only_if_asked():
    cam = Cam(
        torch.tensor([7]), torch.tensor([[[0.1, 0.45, 0.55, 0.9]]]), torch.tensor(0.5), (1, 4)
    )
    assert to_mask(cam).tolist() == [[0, 0, 7, 7]]
    assert to_mask(cam, unsure=0.2).tolist() == [[0, 255, 255, 7]]
