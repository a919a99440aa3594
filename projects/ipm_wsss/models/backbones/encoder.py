"""What the `dino` recipes ask of a frozen vision transformer."""

from collections.abc import Sequence

import torch.nn.functional as F
from mmengine.model import BaseModule
from torch import Tensor

from ...ops.maps import patch_grid
from ...structures import Patches, Size
from .compiled import CompiledOnCpu


class PatchEncoder(BaseModule):
    """Subclasses set `patch_size` and `level_channels`, and give `embed` and `transform`.

    Args:
        patches: Every image is resized to about this many, so all cost the same.
        depths: Where the levels are taken, as shares of the blocks. Early ones see texture.
    """

    patch_size: int
    level_channels: tuple[int, ...]

    def __init__(self, patches: int, depths: Sequence[float]) -> None:
        super().__init__()
        if not depths or list(depths) != sorted(depths):
            raise ValueError("depths must be one or more shares of the blocks, in rising order")
        self.patches, self.depths = patches, depths
        self._compiled = CompiledOnCpu()

    def embed(self, images: Tensor, grid: Size) -> Tensor:
        """The first block's input [B, leading tokens + patches, C]."""
        raise NotImplementedError

    def transform(self, tokens: Tensor) -> tuple[Tensor, ...]:
        """Each level's patches [B, N, C], and then the class token's attention to them [B, N]."""
        raise NotImplementedError

    def level_blocks(self, blocks: int) -> list[int]:
        """The index of the block that ends each level."""
        return [max(round(depth * blocks), 1) - 1 for depth in self.depths]

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return self.encode(images).levels

    def encode(self, images: Tensor) -> Patches:
        """Normalised RGB [B, 3, H, W] -> levels [B, C, h, w] and attention [B, h, w]."""
        grid = patch_grid((images.shape[-2], images.shape[-1]), self.patches)
        size = (grid[0] * self.patch_size, grid[1] * self.patch_size)
        images = F.interpolate(images, size, mode="bicubic", antialias=True)
        *levels, attention = self._compiled(self, self.transform, self.embed(images, grid))
        units = (F.normalize(level.float(), dim=-1).unflatten(1, grid) for level in levels)
        return Patches(tuple(x.permute(0, 3, 1, 2) for x in units), attention.unflatten(1, grid))


def class_attention(query: Tensor, keys: Tensor) -> Tensor:
    """[B, N] from one query [B, heads, 1, C] and the keys [B, heads, N, C], over all heads."""
    logits = (query.float() * keys).sum(dim=-1) / query.shape[-1] ** 0.5
    return logits.softmax(dim=-1).mean(dim=1)
