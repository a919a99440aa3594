"""Finds tags that do not fit their image, by what all the other images' tags teach."""

import torch
from torch import Tensor

_RIDGE = 400  # in mean variances of a feature
_FEWEST = 5  # images with a tag, and without it, before it can be judged
_PRIOR = 0.5  # keeps a class that is told apart without fault from an infinite slope
_NEWTON_STEPS = 12


def tag_chances(gists: Tensor, tags: Tensor) -> Tensor:
    """[N, C]: how likely each image is to have each tag, judged without its own 0/1 `tags`.

    A ridge regression on the images' `gists` [N, D] gives a score, and a logistic curve for each
    class turns that into a chance. A class with too few images gets its own tags back.
    """
    gists, tags = gists.double(), tags.double()
    counts = tags.sum(dim=0)
    judged = torch.minimum(counts, len(tags) - counts) >= _FEWEST
    if not judged.any():
        return tags
    return torch.where(judged, _calibrated(_left_out_scores(gists, tags), tags), tags)


def _left_out_scores(gists: Tensor, tags: Tensor) -> Tensor:
    """In closed form, from each image's leverage."""
    gists, targets = gists - gists.mean(dim=0), tags - tags.mean(dim=0)
    products = gists.T @ gists
    ridge = _RIDGE * products.diagonal().mean() / len(gists) + 1e-9
    solved = torch.linalg.solve(products + ridge * torch.eye(len(products)), gists.T)
    leverage = (gists * solved.T).sum(dim=1, keepdim=True)
    return (gists @ (solved @ targets) - leverage * targets) / (1 - leverage)


def _calibrated(scores: Tensor, tags: Tensor) -> Tensor:
    standard = ((scores - scores.mean(dim=0)) / scores.std(dim=0).clamp_min(1e-9)).T
    inputs, targets = torch.stack([standard, torch.ones_like(standard)], dim=2), tags.T[..., None]
    curves = inputs.new_zeros(len(inputs), 2, 1)
    for _ in range(_NEWTON_STEPS):
        chances = (inputs @ curves).sigmoid()
        hessians = inputs.mT @ (inputs * chances * (1 - chances)) + _PRIOR * torch.eye(2)
        curves += torch.linalg.solve(hessians, inputs.mT @ (targets - chances) - _PRIOR * curves)
    return (inputs @ curves).sigmoid()[..., 0].T
