import numpy as np
import pytest
import torch
from PIL import Image

from ipm_wsss.export.graph_crf import GraphCrf
from ipm_wsss.ops import dense_crf


@pytest.mark.parametrize("settings", [{}, dict(steps=5, bilateral_xy=24, bilateral_rgb=8)])
def test_it_gives_the_marginals_of_the_dense_crf(shapes, settings):
    photo = torch.from_numpy(np.array(Image.open(shapes / "JPEGImages/shapes_0007.jpg")))
    probs = torch.randn(3, *photo.shape[:2]).softmax(dim=0)
    ours = GraphCrf()(photo, probs, **settings)
    assert (ours - dense_crf(photo, probs, **settings)).abs().mean() < 1e-3
