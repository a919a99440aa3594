"""Overrules the decoder for a class that it has misunderstood, such as the brain for the tumour.

Training the decoder further would only make it learn the few mended images by heart. A linear
discriminant has no such past, and can be judged on each mended image without having seen it.
"""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from ..ops.maps import EPS
from ..store.weights import read_checkpoint
from .pixels import PixelTable

_FEWEST = 3  # mended images of a class
_SUREST = 12  # in log-probabilities
_PRIOR = 0.01  # holds the mix to the decoder, against a loss of about 1 for each image
_COVARIANCE_PIXELS = 6000


def reconsidered(
    mended: PixelTable,
    others: PixelTable,
    logits: tuple[Tensor, Tensor],
    weights: Tensor,
    prior: Tensor,
    margin: float,
) -> tuple[Tensor, Tensor]:
    """The `others`' log-probabilities within their tags, and each overruled class's IoU, else 0.

    Args:
        logits: The decoder's for both tables. With `prior` added, the best is its prediction.
        weights: Of the mended pixels, about 1 in all for each image.
        margin: The IoU that a class must gain on the mended images.
    """
    own, rest = (t.within_tags(x) for t, x in zip((mended, others), logits, strict=True))
    contrasts = _contrasts(mended)
    judged = contrasts.any(dim=2).sum(dim=0) >= _FEWEST
    judged[0] = False
    if not judged.any():
        return rest, torch.zeros_like(prior)
    left_out, scores = _discriminants(contrasts, mended, others.features)

    mix = own.new_zeros(3, len(judged), requires_grad=True)

    def mixed(table: PixelTable, earlier: Tensor, second: Tensor, classes: Tensor) -> Tensor:
        leads = earlier.clamp_min(-_SUREST) - earlier[:, :1].clamp_min(-_SUREST) * has_background
        return table.within_tags(leads + classes * (mix[0] * leads + mix[1] * second + 2 * mix[2]))

    def loss() -> Tensor:
        mix.grad = None
        errors = F.nll_loss(mixed(mended, own, left_out, judged), mended.labels, reduction="none")
        (total := errors @ weights + _PRIOR * mix.square().sum()).backward()
        return total

    has_background = mended.allowed[:, 0].any()
    torch.optim.LBFGS([mix], max_iter=25, line_search_fn="strong_wolfe").step(loss)
    with torch.no_grad():
        ious = _iou(mixed(mended, own, left_out, judged) + prior, mended)
        overruled = judged & (ious > _iou(own + prior, mended) + margin)
        return mixed(others, rest, scores, overruled), ious * overruled


def relearnt_in(checkpoint: Path) -> dict[int, float]:
    """A `Tutor`'s overruled classes by mask value, with their IoU on mended images left out."""
    ious = read_checkpoint(checkpoint)["state_dict"]["relearnt"].tolist()
    return {value: iou for value, iou in enumerate(ious) if iou}


def _contrasts(mended: PixelTable) -> Tensor:
    """[images, classes, C]: a class's mean feature less the rest's; 0 where either is missing."""
    contrasts = []
    for image in mended.images.unique():
        own = mended.rows(mended.images == image)
        inside = (own.one_hot * own.areas[:, None]).T
        outside = ((1 - own.one_hot) * own.areas.sqrt()[:, None]).T
        both = inside.any(dim=1, keepdim=True) & outside.any(dim=1, keepdim=True)
        weights = F.normalize(inside, p=1, dim=1) - F.normalize(outside, p=1, dim=1)
        contrasts.append(weights * both @ own.features)
    return torch.stack(contrasts)


def _discriminants(contrasts: Tensor, mended: PixelTable, others: Tensor) -> tuple[Tensor, Tensor]:
    """Scores [P, classes] of unit variance: the mended pixels' without their image, the others'."""
    mean = others.mean(dim=0)
    some = others[:: -(-len(others) // _COVARIANCE_PIXELS)] - mean
    covariance = some.T @ some / len(some)
    ridge = (covariance.diagonal().mean() + EPS**2) * torch.eye(len(mean), device=mean.device)
    # All the images, and then all but each one.
    sums = contrasts.sum(dim=0) - F.pad(contrasts, (0, 0, 0, 0, 1, 0))
    directions = sums @ torch.linalg.inv(covariance + ridge)
    directions /= (directions @ covariance * directions).sum(dim=2, keepdim=True).sqrt() + EPS
    by_image = (mended.features - mean).split(mended.images.unique(return_counts=True)[1].tolist())
    left_out = [x @ own.T for x, own in zip(by_image, directions[1:], strict=True)]
    return torch.cat(left_out), (others - mean) @ directions[0].T


def _iou(logits: Tensor, table: PixelTable) -> Tensor:
    found, true = F.one_hot(logits.argmax(dim=1), logits.shape[1]), table.one_hot
    return table.areas @ (found * true) / (table.areas @ torch.maximum(found, true) + EPS)
