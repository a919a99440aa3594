"""The paper's noise perturbation (eq. 5) and the information that survives it (eq. 6)."""

import torch
from torch import Tensor

_LEAST_ALPHA = 1e-4  # without any noise the information is infinite


def perturb(features: Tensor, alpha: Tensor, noise: Tensor) -> Tensor:
    """Eq. 5, (1 - alpha) F + alpha noise, for F [B, C, h, w] and alpha [B, 1, h, w]."""
    return torch.lerp(features, noise, alpha)


def mutual_information(standardised: Tensor, alpha: Tensor) -> Tensor:
    """The variational bound on I(Z, F) of Schulz et al. (2020), in nats an element: [..., B].

    It is KL(N((1 - alpha) f, alpha^2) || N(0, 1)) for standardised features f [B, C, h, w]
    and alpha [..., B, 1, h, w].
    """
    alpha = alpha.clamp_min(_LEAST_ALPHA)
    energy = standardised.square().mean(dim=1, keepdim=True).float()
    divergence = (alpha.square() + (1 - alpha).square() * energy - 1) / 2 - alpha.log()
    return divergence.mean(dim=(-3, -2, -1))
