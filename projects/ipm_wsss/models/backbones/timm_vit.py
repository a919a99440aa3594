"""Any plain vision transformer of the timm library, as a `PatchEncoder`."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

import torch
from mmseg.registry import MODELS
from torch import Tensor

from ...errors import InputError
from ...ranges import Count, Share
from ...store.weights import load_weights
from ...structures import Size
from .encoder import PatchEncoder, class_attention

_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # by which the configs normalise
_HEADS = ("head.", "fc_norm.", "attn_pool.")


@MODELS.register_module()
class TimmViT(PatchEncoder):
    """`PatchEncoder` explains `patches` and `depths`.

    Without a class token, the attention is that of the patches' mean query.

    Args:
        name: timm's name of the model with its tag, such as `vit_small_patch16_224.dino`.
        weights: `hf://timm/` and that name, or a file with timm's keys. None leaves it random.
    """

    gain: Tensor
    offset: Tensor

    def __init__(
        self,
        name: str,
        weights: str | None = None,
        patches: Count = 432,
        depths: Sequence[Share] = (1,),
    ) -> None:
        super().__init__(patches, depths)
        if not find_spec("timm"):
            raise InputError("TimmViT needs one more package: pip install timm")
        timm = import_module("timm")
        try:
            self.vit = timm.create_model(name, num_classes=0, dynamic_img_size=True)
        except (RuntimeError, TypeError) as error:
            raise InputError(f"timm has no plain vision transformer {name!r}: {error}") from error
        if type(self.vit).__name__ != "VisionTransformer":
            raise InputError(f"timm's {name} is a {type(self.vit).__name__}, not a plain ViT.")
        self.vit.fc_norm, self.vit.attn_pool = torch.nn.Identity(), None
        self.weights, self.patch_size = weights, self.vit.patch_embed.patch_size[0]
        self.level_channels = (self.vit.embed_dim,) * len(depths)
        own = self.vit.pretrained_cfg
        mean, std, their_mean, their_std = (
            torch.tensor(values)[:, None, None] for values in (_MEAN, _STD, own["mean"], own["std"])
        )
        self.register_buffer("gain", std / their_std, persistent=False)
        self.register_buffer("offset", (mean - their_mean) / their_std, persistent=False)
        self.requires_grad_(False)

    def init_weights(self) -> None:
        if self.weights is not None:
            load_weights(self.vit, self.weights, may_drop=_HEADS)

    def embed(self, images: Tensor, grid: Size) -> Tensor:
        patches = self.vit.patch_embed(images * self.gain + self.offset)
        return self.vit.norm_pre(self.vit._pos_embed(patches))

    def transform(self, tokens: Tensor) -> tuple[Tensor, ...]:
        first, blocks = self.vit.num_prefix_tokens, self.vit.blocks
        ends, levels = self.level_blocks(len(blocks)), []
        for index, block in enumerate(blocks):
            last_input, tokens = tokens, block(tokens)
            levels += [self.vit.norm(tokens[:, first:]) for end in ends if end == index]
        layer = blocks[-1].attn
        packed = layer.qkv(blocks[-1].norm1(last_input)).unflatten(-1, (3, layer.num_heads, -1))
        queries, keys = (packed[:, :, part].transpose(1, 2) for part in (0, 1))
        query = queries[:, :, :1] if self.vit.has_class_token else queries.mean(2, keepdim=True)
        return *levels, class_attention(layer.q_norm(query), layer.k_norm(keys))[:, first:]
