"""The random walk of IRNet and AffinityNet, in time and memory linear in pixels."""

import math
import warnings

import torch
import torch.nn.functional as F
from torch import Tensor

from .affinity import half_disc, path_affinity

_TRUNCATION_ERROR = 1e-6
_NEGLIGIBLE_LINK = 1e-12  # beside a self-link of 1; products of such weights turn denormal and slow

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta", module=__name__)


def random_walk(
    scores: Tensor, edge: Tensor, radius: int = 5, beta: float = 10, steps: int = 256
) -> Tensor:
    """Spread `scores` [K, h, w] within the regions that `edge` [h, w], in 0..1, encloses.

    Returns (scores * (1 - edge)) T^steps as [K, h, w]. T links pixels closer than `radius`
    by their affinity to the power `beta`, and its columns sum to 1.
    """
    if scores.ndim != 3 or scores.shape[1:] != edge.shape:
        raise ValueError(
            f"scores must be [K, h, w] and edge [h, w], not {list(scores.shape)} "
            f"and {list(edge.shape)}"
        )
    if radius < 1 or steps < 0 or beta <= 0:
        raise ValueError("radius and beta must be positive, and steps at least 0")
    dtype = torch.promote_types(scores.dtype, torch.float32)
    edge = edge.to(dtype)
    start = scores.to(dtype) * (1 - edge)
    if start.numel() == 0 or radius == 1:
        return start
    # A solid edge round the image cuts every link that leaves it.
    walled = F.pad(edge, (radius - 1, radius - 1, 0, radius - 1), value=1.0)
    return walk_along(start, path_affinity(walled[None], radius)[0] ** beta, radius, steps)


def walk_along(scores: Tensor, links: Tensor, radius: int, steps: int) -> Tensor:
    """`scores` [K, h, w] after `steps` weighted local means.

    `links` [P, h, w] weighs each pixel's partners of `half_disc`, and is 0 for those outside.
    """
    with torch.autocast(links.device.type, enabled=False):
        step = _averaging_matrix(links, radius)
        walked = _apply_power(step, scores.flatten(1).T.contiguous(), steps)
    return walked.T.reshape(scores.shape)


def _averaging_matrix(forward: Tensor, radius: int) -> Tensor:
    """The transpose of T as a sparse [hw, hw] matrix: each row is a weighted local mean."""
    (height, width), margin, device = forward.shape[1:], radius - 1, forward.device
    padded = F.pad(forward, (margin, margin, margin, 0))
    offsets = half_disc(radius)
    backward = [
        links[margin - dy : margin - dy + height, margin - dx : margin - dx + width]
        for links, (dy, dx) in zip(padded, offsets, strict=True)
    ]
    own = torch.ones_like(forward[0])
    weights = torch.stack([*backward[::-1], own, *forward], dim=-1).flatten(0, 1)

    jumps = [dy * width + dx for dy, dx in offsets]
    jump = torch.tensor([-j for j in jumps[::-1]] + [0] + jumps, device=device).int()
    pixels = height * width
    columns = torch.arange(pixels, device=device, dtype=torch.int32)[:, None] + jump
    linked = weights > _NEGLIGIBLE_LINK
    row_starts = F.pad(linked.sum(dim=1).cumsum(dim=0), (1, 0)).int()
    weights = weights / weights.sum(dim=1, keepdim=True)
    return torch.sparse_csr_tensor(
        row_starts, columns[linked], weights[linked], (pixels, pixels), check_invariants=False
    )


def _apply_power(matrix: Tensor, vectors: Tensor, power: int) -> Tensor:
    """matrix^power @ vectors in about 5 sqrt(power) products, for eigenvalues in [-1, 1].

    x^n is a binomially weighted sum of Chebyshev polynomials, and the weights die off fast.
    """
    degree = min(power, math.ceil(math.sqrt(2 * power * math.log(2 / _TRUNCATION_ERROR))))
    total = torch.zeros_like(vectors)
    previous, current = matrix @ vectors, vectors  # T(-1) equals T(1)
    for k in range(degree + 1):
        if (power - k) % 2 == 0:
            weight = math.comb(power, (power - k) // 2) / 2**power
            total += current * (2 * weight if k else weight)
        previous, current = current, 2 * (matrix @ current) - previous
    return total
