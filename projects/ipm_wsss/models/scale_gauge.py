"""Tells a large photo of one thing from a large image of many things at the usual size."""

from collections.abc import Callable

import torch
from mmengine.dist import all_reduce
from torch import Tensor, nn

from ..structures import Size

_LARGER = 3  # times the training images' side, from which an image may need tiles
_PROBES = ((0.3, 0.3), (0.7, 0.7), (0.3, 0.7), (0.7, 0.3), (0.5, 0.5))  # shares of the sides
_MORE_USUAL, _HOPELESS = 0.85, 1.5  # the tiles' strangeness over the whole image's


class ScaleGauge(nn.Module):
    """Remembers the training images' size, and the mean and spread of their mean features."""

    moments: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("moments", torch.zeros(3, channels + 1))

    @torch.no_grad()
    def observe(self, means: Tensor, sizes: list[Size]) -> None:
        """Each image's mean feature [B, C], and its size."""
        sides = means.new_tensor([[max(size)] for size in sizes]).log()
        views = torch.cat([means, sides], dim=1)
        added = torch.stack([(views**power).sum(dim=0) for power in range(3)])
        all_reduce(added)
        self.moments += added

    def usual_side(self) -> int:
        return round(float((self.moments[1, -1] / self.moments[0, -1].clamp_min(1)).exp()))

    def is_large(self, size: Size) -> bool:
        return bool(self.moments[0, 0]) and max(size) >= _LARGER * self.usual_side()

    def prefers_tiles(
        self, whole: Tensor, size: Size, see: Callable[[slice, slice], Tensor]
    ) -> bool:
        """Whether windows of the usual side look more like the training images than the `whole`.

        `see` gives the features [C, h, w] of some rows and columns of the image.
        """
        side, own, ratios = self.usual_side(), self._strangeness(whole), []
        for place in _PROBES:
            starts = (round(at * max(0, n - side)) for at, n in zip(place, size, strict=True))
            ratios.append(self._strangeness(see(*(slice(s, s + side) for s in starts))) / own)
            if sum(ratios) > _HOPELESS * len(ratios):
                break
        return sum(ratios) < _MORE_USUAL * len(ratios)

    def _strangeness(self, features: Tensor) -> float:
        mean, square = self.moments[1:, :-1] / self.moments[0, :-1]
        variance = (square - mean.square()).clamp_min(1e-8)
        return float(((features.mean(dim=(1, 2)) - mean).square() / variance).mean()) + 1e-9
