"""Tells a large photo of one thing from a large image of many things at the usual size."""

from collections.abc import Callable
from statistics import mean
from typing import NamedTuple

import torch
from mmengine.dist import all_reduce
from torch import Tensor, nn

from ..structures import Size

_LARGER = 3  # times the training images' side, from which an image may need tiles
_PROBES = ((0.3, 0.3), (0.7, 0.7), (0.3, 0.7), (0.7, 0.3), (0.5, 0.5))  # shares of the sides
_MORE_USUAL, _HOPELESS = 0.85, 1.5  # the tiles' strangeness over the whole image's
_NEWS = 0.01  # the share of a window in classes that the whole image lacks, from which it counts


class View(NamedTuple):
    features: Tensor  # [C, h, w]
    shares: Tensor  # [classes]: of it, that the segmenter gives each class but the background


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

    def prefers_tiles(self, whole: View, size: Size, see: Callable[[slice, slice], View]) -> bool:
        """Whether windows of the usual side look more like the training images than the `whole`.

        Or else mostly hold classes that it lacks: many things at once can average to a usual image.
        `see` gives some rows and columns of the image.
        """
        side, own, ratios, news = self.usual_side(), self._strangeness(whole.features), [], []
        for place in _PROBES:
            starts = (round(at * max(0, n - side)) for at, n in zip(place, size, strict=True))
            window = see(*(slice(s, s + side) for s in starts))
            ratios.append(self._strangeness(window.features) / own)
            news.append(float(window.shares[whole.shares == 0].sum()) > _NEWS)
            if mean(ratios) > _HOPELESS and len(news) > 1 and not any(news):
                break
        return mean(ratios) < _MORE_USUAL or mean(news) > 0.5

    def _strangeness(self, features: Tensor) -> float:
        usual, square = self.moments[1:, :-1] / self.moments[0, :-1]
        variance = (square - usual.square()).clamp_min(1e-8)
        return float(((features.mean(dim=(1, 2)) - usual).square() / variance).mean()) + 1e-9
