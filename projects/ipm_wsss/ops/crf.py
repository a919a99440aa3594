"""The fully connected CRF of Krähenbühl and Koltun (2011), with a Potts model."""

from functools import lru_cache
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .lattice import Floats, GaussianFilter

Probs = TypeVar("Probs", Tensor, np.ndarray)

_LEAST_PROBABILITY = 1e-5


def dense_crf(
    image: Tensor | NDArray[np.uint8],
    probs: Probs,
    steps: int = 10,
    gaussian_xy: float = 1,
    gaussian_weight: float = 3,
    bilateral_xy: float = 67,
    bilateral_rgb: float = 3,
    bilateral_weight: float = 4,
) -> Probs:
    """Mean-field marginals of `probs` [K, H, W] given `image`, uint8 [H, W, 3].

    The defaults are DeepLab-v2's. The result has the type, shape and device of `probs`.
    Several problems on one image, as [N, K, H, W], share the work of building the kernels.
    """
    colours = image.cpu().numpy() if isinstance(image, Tensor) else np.asarray(image)
    given: Tensor = probs.detach() if isinstance(probs, Tensor) else torch.tensor(probs.copy())
    if colours.dtype != np.uint8 or given.ndim < 3 or colours.shape != (*given.shape[-2:], 3):
        raise ValueError(
            f"image must be uint8 [H, W, 3] and probs [K, H, W], not {colours.dtype} "
            f"{list(colours.shape)} and {list(given.shape)}"
        )
    if min(gaussian_xy, bilateral_xy, bilateral_rgb) <= 0:
        raise ValueError("the kernels' widths must be positive")

    unary = given.float().cpu().clamp(_LEAST_PROBABILITY, 1).log().flatten(-2)
    height, width = colours.shape[:2]
    appearance = np.hstack(
        [_positions(height, width) / bilateral_xy, colours.reshape(-1, 3) / bilateral_rgb]
    )
    kernels = [
        (_smoothness(height, width, gaussian_xy), gaussian_weight),
        (GaussianFilter(appearance), bilateral_weight),
    ]
    marginals = _mean_field(unary, kernels, steps).view(given.shape)
    return marginals.to(probs.device) if isinstance(probs, Tensor) else marginals.numpy()


def _mean_field(unary: Tensor, kernels: list[tuple[GaussianFilter, float]], steps: int) -> Tensor:
    """Log-probabilities [..., K, pixels] -> marginals of the same shape."""
    marginals = unary.softmax(dim=-2)
    if unary.shape[-2] < 2:
        return marginals
    for _ in range(steps):
        # Softmax ignores a common shift, so the first label needs no message of its own.
        leads = marginals[..., 1:, :] - marginals[..., :1, :]
        by_pixel = leads.flatten(0, -2).T.contiguous()
        messages = torch.zeros_like(by_pixel)
        for kernel, weight in kernels:
            kernel.add_filtered(by_pixel.numpy(), weight, messages.numpy())
        logits = unary.clone()
        logits[..., 1:, :] += messages.T.reshape(leads.shape)
        marginals = logits.softmax(dim=-2)
    return marginals


def _positions(height: int, width: int) -> Floats:
    return np.indices((height, width), np.float32)[::-1].reshape(2, -1).T


@lru_cache(maxsize=4)  # it depends on the size alone, and most photographs share a few sizes
def _smoothness(height: int, width: int, sigma: float) -> GaussianFilter:
    return GaussianFilter(_positions(height, width) / np.float32(sigma))
