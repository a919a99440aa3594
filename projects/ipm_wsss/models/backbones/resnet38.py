"""Wide ResNet-38 (Wu, Shen and van den Hengel) at output stride 8, as SEAM and EPS use it."""

import re
from collections.abc import Sequence

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ranges import Count
from ...store.weights import load_weights
from ..dropout import ChannelDropout
from .convolution import convolve

_Layer = tuple[int, int, int]  # output channels, kernel, dilation
_TAPPED = ("b4", "b5", "b6")
_MXNET_NAMES = {
    r"^(arg|aux):": "",
    r"^(res|bn)(\d)a_": r"b\2.\1_",
    r"^(res|bn)(\d)b(\d)_": r"b\2_\3.\1_",
    r"\.res_": ".conv_",
    r"_(weight|gamma)$": ".weight",
    r"_beta$": ".bias",
    r"_moving_(mean|var)$": r".running_\1",
}


@MODELS.register_module()
class WideResNet38(BaseModule):
    """Its levels are the activated inputs of b4, b5 and b6, and the activated output.

    Every BatchNorm is fixed, and so is all up to b3.

    Args:
        weights: The ImageNet weights, as MXNet's `.params` or a `.pth` with SEAM's keys.
            None leaves the network random.
    """

    def __init__(self, weights: str | None = None, width: Count = 64) -> None:
        super().__init__()
        self.weights = weights
        self.conv1a = nn.Conv2d(3, width, 3, padding=1, bias=False)
        self._names: list[str] = []
        channels = width

        def add(name: str, layers: Sequence[_Layer], stride: int = 1, dropout: float = 0) -> None:
            nonlocal channels
            layers = [(times * width, kernel, dilation) for times, kernel, dilation in layers]
            self.add_module(name, _Unit(channels, layers, stride, dropout))
            self._names.append(name)
            channels = layers[-1][0]

        for stage, times, units in ((2, 2, 3), (3, 4, 3), (4, 8, 6)):
            add(f"b{stage}", [(times, 3, 1)] * 2, stride=2)
            for unit in range(1, units):
                add(f"b{stage}_{unit}", [(times, 3, 1)] * 2)
        for name, first_dilation in (("b5", 1), ("b5_1", 2), ("b5_2", 2)):
            add(name, [(8, 3, first_dilation), (16, 3, 2)])
        add("b6", [(8, 1, 1), (16, 3, 4), (32, 1, 1)], dropout=0.3)
        add("b7", [(16, 1, 1), (32, 3, 4), (64, 1, 1)], dropout=0.5)
        self.bn7 = _FixedNorm(channels)
        self.level_channels = (4 * width, 8 * width, 16 * width, channels)
        for name in ("conv1a", "b2", "b2_1", "b2_2"):
            self.get_submodule(name).requires_grad_(False)

    def init_weights(self) -> None:
        if self.weights is not None:
            load_weights(self, self.weights, may_drop=("linear1000", "fc8."), rename=_our_name)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        x = self.conv1a(images.contiguous(memory_format=torch.channels_last))
        levels = [self._units(0, x, self._unit(0).activate(x))]
        for index in range(len(_TAPPED)):
            levels.append(self.next_level(index, levels[-1]))
        return tuple(levels)

    def next_level(self, index: int, level: Tensor) -> Tensor:
        """The output after that of `index`, had that one been `level`."""
        # A tapped unit changes the shape, so even its shortcut reads only the activated input.
        return self._units(self._names.index(_TAPPED[index]), level, level)

    def _units(self, first: int, x: Tensor, activated: Tensor) -> Tensor:
        """From the unit `first` on to the next level."""
        for number in range(first + 1, len(self._names)):
            x = self._unit(number - 1)(x, activated)
            activated = self._unit(number).activate(x)
            if self._names[number] in _TAPPED:
                return activated
        return self.bn7(self._unit(-1)(x, activated)).relu_()

    def _unit(self, number: int) -> "_Unit":
        return getattr(self, self._names[number])


class _FixedNorm(nn.BatchNorm2d):
    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.requires_grad_(False).train()

    def train(self, mode: bool = True) -> "_FixedNorm":
        return super().train(False)


class _Unit(nn.Module):
    """A pre-activation residual unit, with the names of the released checkpoints."""

    def __init__(self, width: Count, layers: Sequence[_Layer], stride: int, dropout: float) -> None:
        super().__init__()
        reshapes = stride > 1 or width != layers[-1][0]
        self.conv_branch1 = (
            nn.Conv2d(width, layers[-1][0], 1, stride, bias=False) if reshapes else None
        )
        self._branches = ("branch2a", "branch2b1", "branch2b2")[: len(layers)]
        for branch, (channels, kernel, dilation) in zip(self._branches, layers, strict=True):
            padding = dilation * (kernel // 2)
            conv = nn.Conv2d(width, channels, kernel, stride, padding, dilation, bias=False)
            self.add_module(f"bn_{branch}", _FixedNorm(width))
            self.add_module(f"conv_{branch}", conv)
            width, stride = channels, 1
        self.dropout = ChannelDropout(dropout)

    def activate(self, x: Tensor) -> Tensor:
        return self.get_submodule("bn_branch2a")(x).relu_()

    def forward(self, x: Tensor, activated: Tensor) -> Tensor:
        (_, conv), *rest = (
            (self.get_submodule(f"bn_{branch}"), self.get_submodule(f"conv_{branch}"))
            for branch in self._branches
        )
        residual = conv(activated)
        for norm, conv in rest:
            residual = conv(self.dropout(norm(residual).relu_()))
        if self.conv_branch1:
            x = convolve(self.conv_branch1, activated, self.conv_branch1.weight)
        return residual.add_(x)


def _our_name(key: str) -> str:
    for pattern, replacement in _MXNET_NAMES.items():
        key = re.sub(pattern, replacement, key)
    return key
