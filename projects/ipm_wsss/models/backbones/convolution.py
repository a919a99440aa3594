"""A convolution that is safe to train at any width."""

import torch.nn.functional as F
from torch import Tensor, nn


def convolve(conv: nn.Conv2d, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`conv`'s geometry with these weights."""
    if conv.kernel_size != (1, 1) or conv.stride == (1, 1):
        return F.conv2d(x, weight, bias, conv.stride, conv.padding, conv.dilation)
    # oneDNN's backward pass corrupts memory on a strided 1x1 with fewer channels than SIMD lanes.
    return F.conv2d(x[..., :: conv.stride[0], :: conv.stride[1]], weight, bias)
