"""MMSegmentation's ResNet with fixed BatchNorm statistics, folded into the convolutions."""

from collections.abc import Sequence
from typing import Annotated, Literal

import torch
from annotated_types import Ge, Le
from mmseg.models.backbones.resnet import BasicBlock, Bottleneck, ResNet
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ranges import Count
from ...store.weights import load_weights
from ..precision import bfloat16_is_on, is_traced
from .compiled import IMAGES, Blocks, CompiledOnCpu
from .convolution import convolve

_LEAST_DEPTH, _LEAST_SIDE = 50, 65  # less work would not earn back a conversion


@MODELS.register_module()
class FrozenNormResNet(ResNet):
    """A ResNet whose BatchNorm always uses its stored statistics. Its keys are torchvision's.

    Args:
        weights: `hf://owner/name` or a file. None leaves the network random.
        levels: The outputs: 0 is the stem after its max-pool, 1 to 4 are the stages.
        frozen_stages: 0 freezes the stem, 1 to 4 those stages too, -1 nothing.
        train_norm: Whether BatchNorm's scale and shift train in the other stages.
        ceil_mode: Caffe's rounding in the max-pool, which DeepLab-v2 has.
    """

    def __init__(
        self,
        depth: int,
        weights: str | None = None,
        levels: Sequence[Annotated[int, Ge(0), Le(4)]] = (1, 2, 3, 4),
        strides: Sequence[Count] = (1, 2, 2, 2),
        dilations: Sequence[Count] = (1, 1, 1, 1),
        frozen_stages: Annotated[int, Ge(-1), Le(4)] = -1,
        train_norm: bool = False,
        ceil_mode: bool = False,
        style: Literal["pytorch", "caffe"] = "pytorch",
        width: Count = 64,
    ) -> None:
        stages = max(levels)
        super().__init__(
            depth,
            stem_channels=width,
            base_channels=width,
            num_stages=stages,
            strides=strides[:stages],
            dilations=dilations[:stages],
            out_indices=(stages - 1,),
            style=style,
            frozen_stages=min(frozen_stages, stages),
            norm_cfg=dict(type="BN", requires_grad=train_norm),
            norm_eval=True,
            zero_init_residual=False,
        )
        self.weights, self.levels = weights, tuple(levels)
        self.maxpool.ceil_mode = ceil_mode
        channels = [width] + [width * self.block.expansion * 2**stage for stage in range(stages)]
        self.level_channels = tuple(channels[level] for level in levels)
        self._compiled = {name: CompiledOnCpu(IMAGES) for name in ("_levels", "_last_only")}
        self._folded: dict[nn.Conv2d, tuple[tuple, Tensor, Tensor]] = {}

    def init_weights(self) -> None:
        if self.weights is None:
            super().init_weights()
        else:
            unused = [f"layer{stage}." for stage in range(self.num_stages + 1, 5)]
            load_weights(self, self.weights, may_drop=("fc.", *unused))

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        # In bfloat16, handing several wide levels back from OpenVINO costs all that it saves.
        if is_traced() or (len(self.levels) > 1 and bfloat16_is_on()):
            return self._levels(images)
        return self._through_graph(self._levels, images)

    def last_level(self, images: Tensor) -> Tensor:
        return self._through_graph(self._last_only, images)[0]

    def _through_graph(self, method: Blocks, images: Tensor) -> tuple[Tensor, ...]:
        if is_traced() or self.depth < _LEAST_DEPTH or min(images.shape[-2:]) < _LEAST_SIDE:
            return tuple(method(images))
        return tuple(self._compiled[method.__name__](self, method, images))

    def _last_only(self, images: Tensor) -> tuple[Tensor, ...]:
        return self._levels(images)[-1:]

    def _levels(self, images: Tensor) -> tuple[Tensor, ...]:
        x = images.contiguous(memory_format=torch.channels_last)
        outputs = [self.maxpool(self._conv_norm(self.conv1, self.norm1, x).relu_())]
        for stage in self.res_layers:
            outputs.append(self._stages([stage], outputs[-1]))
        return tuple(outputs[level] for level in self.levels)

    def next_level(self, index: int, level: Tensor) -> Tensor:
        """The output after that of `index`, had that one been `level`."""
        return self._stages(self.res_layers[self.levels[index] : self.levels[index + 1]], level)

    def _stages(self, stages: Sequence[str], x: Tensor) -> Tensor:
        for stage in stages:
            for block in getattr(self, stage):
                x = self._block(block, x)
        return x

    def _block(self, block: BasicBlock | Bottleneck, x: Tensor) -> Tensor:
        shortcut = x
        if block.downsample is not None:
            shortcut = self._conv_norm(block.downsample[0], block.downsample[1], x)
        x = self._conv_norm(block.conv1, block.norm1, x)
        x = self._conv_norm(block.conv2, block.norm2, x.relu_())
        if isinstance(block, Bottleneck):
            x = self._conv_norm(block.conv3, block.norm3, x.relu_())
        return x.add_(shortcut).relu_()

    def _conv_norm(self, conv: nn.Conv2d, norm: nn.BatchNorm2d, x: Tensor) -> Tensor:
        sources = (conv.weight, norm.weight, norm.bias, *norm.buffers())
        trains = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in sources)
        if trains or is_traced():
            self._folded.pop(conv, None)
            weight, bias = _fold(conv, norm)
        else:
            # A write or a move to another device changes a tensor's version or address.
            state = (x.dtype, *((tensor._version, tensor.data_ptr()) for tensor in sources))
            if conv not in self._folded or self._folded[conv][0] != state:
                weight, bias = _fold(conv, norm)
                self._folded[conv] = (state, weight.to(x.dtype), bias.to(x.dtype))
            _, weight, bias = self._folded[conv]
        return convolve(conv, x, weight, bias)


def _fold(conv: nn.Conv2d, norm: nn.BatchNorm2d) -> tuple[Tensor, Tensor]:
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
    weight = conv.weight * scale[:, None, None, None]
    bias = norm.bias - norm.running_mean * scale
    return weight.contiguous(memory_format=torch.channels_last), bias
