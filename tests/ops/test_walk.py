import itertools
import math

import numpy as np
import pytest
import torch

from ipm_wsss.ops import random_walk
from ipm_wsss.ops.affinity import half_disc, path_affinity


def strongest_edge(edge, start, end):
    """Straight from the definition: points of the bounding box within 1 of the line."""
    (y0, x0), (y1, x1) = start, end
    box = itertools.product(
        range(min(y0, y1), max(y0, y1) + 1), range(min(x0, x1), max(x0, x1) + 1)
    )
    length = math.dist(start, end)
    return max(
        edge[y, x] for y, x in box if abs((y - y0) * (x1 - x0) - (x - x0) * (y1 - y0)) / length < 1
    )


def dense_walk(scores, edge, radius, beta, steps):
    pixels = list(np.ndindex(edge.shape))
    affinity = np.eye(len(pixels))
    for (i, p), (j, q) in itertools.permutations(enumerate(pixels), 2):
        if math.dist(p, q) < radius:
            affinity[i, j] = 1 - strongest_edge(edge, p, q)
    transition = affinity**beta / (affinity**beta).sum(axis=0)
    start = (scores * (1 - edge)).reshape(len(scores), -1)
    return (start @ np.linalg.matrix_power(transition, steps)).reshape(scores.shape)


@pytest.mark.parametrize(
    ("shape", "radius", "beta", "steps"),
    [
        ((9, 12), 5, 10, 256),
        ((12, 3), 5, 10, 256),
        ((1, 7), 5, 8, 64),
        ((1, 1), 5, 10, 256),
        ((6, 7), 3, 1.5, 7),
        ((6, 7), 2, 10, 1),
        ((6, 7), 1, 10, 9),
        ((6, 7), 4, 10, 0),
        ((6, 7), 4, 10, 2048),
    ],
)
def test_equals_the_dense_matrix_power(shape, radius, beta, steps):
    scores, edge = torch.rand(2, *shape), torch.rand(shape) ** 3
    expected = dense_walk(scores.double().numpy(), edge.double().numpy(), radius, beta, steps)
    walked = random_walk(scores, edge, radius, beta, steps)
    np.testing.assert_allclose(walked, expected, atol=2e-4)


def test_nothing_crosses_a_solid_edge():
    scores, edge = torch.zeros(1, 8, 15), torch.zeros(8, 15)
    scores[0, 4, 2], edge[:, 7] = 1, 1
    walked = random_walk(scores, edge)[0]
    assert walked[:, :7].min() > 0.01
    assert walked[:, 7:].abs().max() == 0


def test_no_classes():
    assert random_walk(torch.zeros(0, 4, 5), torch.zeros(4, 5)).shape == (0, 4, 5)


def test_a_grid_whose_dense_matrix_would_take_67_gigabytes():
    walked = random_walk(torch.ones(1, 270, 480), torch.full((270, 480), 0.25))
    torch.testing.assert_close(walked, torch.full_like(walked, 0.75), atol=1e-3, rtol=0)


def test_mismatched_grids_are_refused():
    with pytest.raises(ValueError, match=r"\[2, 4, 5\] and \[5, 4\]"):
        random_walk(torch.zeros(2, 4, 5), torch.zeros(5, 4))


def test_offset_counts():
    assert (len(half_disc(5)), len(half_disc(10))) == (34, 152)


def test_path_affinity_has_the_gradient_of_a_maximum():
    edge = torch.rand(2, 5, 7, dtype=torch.double, requires_grad=True)
    assert torch.autograd.gradcheck(lambda e: path_affinity(e, 3), edge)
