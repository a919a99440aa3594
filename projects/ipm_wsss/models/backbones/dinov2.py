"""DINOv2 (Oquab et al.; registers by Darcet et al.), frozen, as a dense feature extractor."""

import re
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...errors import unknown
from ...ranges import Count, Share, Whole
from ...store.weights import load_weights
from ...structures import Size
from .encoder import PatchEncoder, class_attention

PATCH = 14

# Width, depth, the MLP's width, and whether the MLP is gated.
_SIZES = dict(
    small=(384, 12, 1536, False),
    base=(768, 12, 3072, False),
    large=(1024, 24, 4096, False),
    giant=(1536, 40, 4096, True),
)
_HEAD_WIDTH = 64
_TRAINED_GRID = 37
_HUB_NAMES = {
    r"^embeddings\.(patch_embeddings\.)?": "",
    r"^encoder\.layer": "blocks",
    r"attention\.(attention|output)\.": "",
    r"mlp\.(fc1|weights_in)": "expand",
    r"mlp\.(fc2|weights_out)": "contract",
    r"\.lambda1$": "",
}


@MODELS.register_module()
class DinoV2(PatchEncoder):
    """`PatchEncoder` explains `patches` and `depths`.

    Args:
        size: small, base, large or giant; or (width, depth, MLP width, gated).
        weights: `hf://owner/name` or a file, with Transformers' keys. None leaves it random.
        registers: 4 for the `dinov2-with-registers-*` weights.
    """

    patch_size = PATCH

    def __init__(
        self,
        size: str | tuple[int, int, int, bool] = "small",
        weights: str | None = None,
        registers: Whole = 0,
        patches: Count = 432,
        depths: Sequence[Share] = (1,),
    ) -> None:
        super().__init__(patches, depths)
        if isinstance(size, str) and size not in _SIZES:
            raise unknown("DINOv2 size", size, _SIZES)
        width, depth, hidden, gated = _SIZES[size] if isinstance(size, str) else size
        self.weights, self.registers = weights, registers
        self.level_channels = (width,) * len(depths)
        self.projection = nn.Conv2d(3, width, PATCH, PATCH)
        self.cls_token = nn.Parameter(torch.zeros(1, 1, width))
        self.position_embeddings = nn.Parameter(torch.zeros(1, 1 + _TRAINED_GRID**2, width))
        if registers:
            self.register_tokens = nn.Parameter(torch.zeros(1, registers, width))
        self.blocks = nn.ModuleList(_Block(width, hidden, gated) for _ in range(depth))
        self.layernorm = nn.LayerNorm(width, eps=1e-6)
        self.requires_grad_(False)

    def init_weights(self) -> None:
        if self.weights is not None:
            load_weights(self, self.weights, may_drop=("mask_token",), rename=_our_name)

    def transform(self, tokens: Tensor) -> tuple[Tensor, ...]:
        first, ends, levels = 1 + self.registers, self.level_blocks(len(self.blocks)), []
        for index, block in enumerate(self.blocks):
            tokens, query, keys = block(tokens)
            levels += [self.layernorm(tokens[:, first:]) for end in ends if end == index]
        return *levels, class_attention(query, keys)[:, first:]

    def embed(self, images: Tensor, grid: Size) -> Tensor:
        own, trained = self.position_embeddings[:, :1], self.position_embeddings[:, 1:]
        trained = trained.unflatten(1, (_TRAINED_GRID, _TRAINED_GRID)).permute(0, 3, 1, 2)
        # The weights with registers were trained with antialiasing here, the others without.
        positions = F.interpolate(trained, grid, mode="bicubic", antialias=self.registers > 0)
        patches = (self.projection(images) + positions).flatten(2).transpose(1, 2)
        leading = [self.cls_token + own, *([self.register_tokens] if self.registers else [])]
        return torch.cat([*(x.expand(images.shape[0], -1, -1) for x in leading), patches], dim=1)


class _Block(nn.Module):
    def __init__(self, width: int, hidden: int, gated: bool) -> None:
        super().__init__()
        self.gated = gated
        self.norm1, self.norm2 = (nn.LayerNorm(width, eps=1e-6) for _ in range(2))
        self.query, self.key, self.value, self.dense = (nn.Linear(width, width) for _ in range(4))
        self.expand = nn.Linear(width, hidden * (1 + gated))
        self.contract = nn.Linear(hidden, width)
        self.layer_scale1, self.layer_scale2 = (nn.Parameter(torch.ones(width)) for _ in range(2))

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The new tokens, and what the class token's attention is made of: its query, the keys."""
        normed = self.norm1(tokens)
        queries, keys, values = (
            layer(normed).unflatten(-1, (-1, _HEAD_WIDTH)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        mixed = F.scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)
        tokens = tokens + self.layer_scale1 * self.dense(mixed)
        hidden = self.expand(self.norm2(tokens))
        if self.gated:
            gate, hidden = hidden.chunk(2, dim=-1)
            hidden = F.silu(gate) * hidden
        else:
            hidden = F.gelu(hidden)
        return tokens + self.layer_scale2 * self.contract(hidden), queries[:, :, :1], keys


def _our_name(key: str) -> str:
    for pattern, replacement in _HUB_NAMES.items():
        key = re.sub(pattern, replacement, key)
    return key
