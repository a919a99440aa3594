"""What the `dino` recipes ask of a frozen vision transformer."""

from collections import defaultdict
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from torch import Tensor

from ...ops.maps import patch_grid
from ...structures import Patches, Size
from .compiled import TOKENS, CompiledOnCpu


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
        self._compiled = CompiledOnCpu(TOKENS)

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
        return self._encoded(*self._fitted(images))

    def encode_each(self, images: Sequence[Tensor]) -> list[Patches]:
        """For images [3, H, W] of any sizes. Those with the same grid go through as one batch."""
        by_grid, found = defaultdict[Size, dict[int, Tensor]](dict), dict[int, Patches]()
        for index, image in enumerate(images):
            fitted, grid = self._fitted(image[None])
            by_grid[grid][index] = fitted
        for grid, alike in by_grid.items():
            batch = self._encoded(torch.cat([*alike.values()]), grid)
            for row, index in enumerate(alike):
                found[index] = Patches(tuple(x[row] for x in batch.levels), batch.attention[row])
        return [found[index] for index in range(len(images))]

    def _fitted(self, images: Tensor) -> tuple[Tensor, Size]:
        grid = patch_grid((images.shape[-2], images.shape[-1]), self.patches)
        size = (grid[0] * self.patch_size, grid[1] * self.patch_size)
        return F.interpolate(images, size, mode="bicubic", antialias=True), grid

    def _encoded(self, images: Tensor, grid: Size) -> Patches:
        *levels, attention = self._compiled(self, self.transform, self.embed(images, grid))
        units = (F.normalize(level.float(), dim=-1).unflatten(1, grid) for level in levels)
        return Patches(tuple(x.permute(0, 3, 1, 2) for x in units), attention.unflatten(1, grid))


def class_attention(query: Tensor, keys: Tensor) -> Tensor:
    """[B, N] from one query [B, heads, 1, C] and the keys [B, heads, N, C], over all heads."""
    logits = (query.float() * keys).sum(dim=-1) / query.shape[-1] ** 0.5
    return logits.softmax(dim=-1).mean(dim=1)
