"""Segment Anything 2.1 (Ravi et al.), frozen, from Transformers. It was trained on masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from threading import Lock
from typing import Annotated, Any

import torch
import torch.nn.functional as F
from annotated_types import MultipleOf
from torch import Tensor, nn

from ..errors import InputError
from ..ops.maps import resize
from ..ranges import Count
from ..store.weights import load_weights
from ..structures import Size
from .backbones.compiled import FIXED, Blocks, CompiledOnCpu
from .precision import Precision, autocast

SAM_WEIGHTS = "hf://facebook/sam2.1-hiera-tiny"

Side = Annotated[Count, MultipleOf(32)]

_MISSING = 'Segment Anything needs one more package: pip install "ipm-wsss[sam]"'
_MEAN, _STD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
_STRIDES = (4, 8, 16)
_VIDEO_KEYS = (
    *("memory_", "no_memory_positional", "mask_downsample", "temporal_"),
    *("object_pointer", "no_object_pointer", "occlusion_"),
)
_PARTS = ("encoder", "decoder")
_PROMPTS_AT_ONCE = 4  # each has its own copy of the embedding, and more outgrow a CPU's cache
_LOADING = Lock()


@dataclass(frozen=True)
class Embedding:
    """What the encoder saw in a photo, on square grids that span all of it."""

    levels: tuple[Tensor, ...]  # each [1, C, n, n], finest first
    photo_size: Size


class Sam(nn.Module):
    """Embeds a photo once, then proposes masks for any number of prompts.

    The network is loaded at its first use and is no submodule, so that a checkpoint of whatever
    holds this neither contains nor demands it.

    Args:
        weights: `hf://owner/name` or a file, of the Hiera-tiny size and with Transformers' keys.
            None gives a much smaller random network.
        side: Every photo is stretched to a square of this side. The network was trained at 1024,
            which takes several times as long.
        compiled: On a CPU it is then nearly twice as fast, after some seconds for its conversion.
    """

    mean: Tensor
    std: Tensor

    def __init__(
        self,
        weights: str | None = SAM_WEIGHTS,
        side: Side = 512,
        precision: Precision = "auto",
        compiled: bool = False,
    ) -> None:
        super().__init__()
        if find_spec("transformers") is None:  # importing it takes seconds
            raise InputError(_MISSING)
        self.weights, self.side, self.precision = weights, side, precision
        # These follow `.to(device)`, and tell the network where to be.
        self.register_buffer("mean", torch.tensor(_MEAN)[:, None, None], persistent=False)
        self.register_buffer("std", torch.tensor(_STD)[:, None, None], persistent=False)
        self._loaded: dict[torch.device, Any] = {}
        self._graphs = {part: CompiledOnCpu(FIXED) for part in _PARTS if compiled}

    @torch.no_grad()
    def embed(self, photo: Tensor) -> Embedding:
        """The slow step. `photo` is uint8 RGB [H, W, 3], on any device."""
        network, device = self._network(), self.mean.device
        planes = photo.to(device).permute(2, 0, 1)[None].float()
        planes = F.interpolate(planes, (self.side, self.side), mode="bilinear", antialias=True)
        levels = self._run("encoder", network.get_image_embeddings, (planes - self.mean) / self.std)
        return Embedding(tuple(levels), (photo.shape[0], photo.shape[1]))

    @torch.no_grad()
    def propose(self, embedding: Embedding, points: Tensor) -> tuple[Tensor, Tensor]:
        """Three masks for each of P > 0 points: logits [P, 3, n, n] and predicted IoUs [P, 3].

        `points` [P, 2] are x, y in shares of the photo's sides. The logits span the photo, and n
        is a quarter of `side`.
        """
        network, device, count = self._network(), self.mean.device, len(points)
        at_once = _PROMPTS_AT_ONCE if self._graphs and device.type == "cpu" else count
        pixels = F.pad(points.to(device).float() * self.side - 0.5, (0, 0, 0, -count % at_once))
        with autocast("float32", device):  # bfloat16 cannot tell 512 positions apart
            inside = torch.ones(1, len(pixels), 1, dtype=torch.long, device=device)
            tokens, no_mask = network.get_prompt_embeddings(pixels[None, :, None], inside)
            shared = (no_mask, network.get_image_wide_positional_embeddings(), *embedding.levels)
        answers = [
            self._run("decoder", self._decode, some, *shared) for some in tokens.split(at_once, 1)
        ]
        logits, quality = (torch.cat([x[i][0] for x in answers])[:count].float() for i in (0, 1))
        return logits, quality

    def outline(self, embedding: Embedding, point_xy: tuple[float, float]) -> Tensor:
        """bool [H, W]: the best mask of what is at that pixel of the photo."""
        (height, width), (x, y) = embedding.photo_size, point_xy
        point = torch.tensor([[(x + 0.5) / width, (y + 0.5) / height]])
        logits, quality = self.propose(embedding, point)
        return resize(logits[0, quality[0].argmax()], embedding.photo_size) > 0

    def _decode(
        self, tokens: Tensor, no_mask: Tensor, positions: Tensor, *levels: Tensor
    ) -> Sequence[Tensor]:
        return self._network().mask_decoder(
            image_embeddings=levels[-1],
            image_positional_embeddings=positions,
            sparse_prompt_embeddings=tokens,
            dense_prompt_embeddings=no_mask,
            multimask_output=True,
            high_resolution_features=levels[:-1],
        )[:2]

    def _run(self, part: str, method: Blocks, *inputs: Tensor) -> Sequence[Tensor]:
        with autocast(self.precision, self.mean.device):
            if part in self._graphs:
                return self._graphs[part](self._network(), method, *inputs)
            return method(*inputs)

    def _network(self) -> Any:
        device = self.mean.device
        with _LOADING:
            if device not in self._loaded:
                self._loaded = {device: _build(self.weights, self.side).to(device)}
            return self._loaded[device]


def _build(weights: str | None, side: int) -> Any:
    try:
        from transformers import Sam2Config, Sam2HieraDetConfig, Sam2Model
    except ImportError as error:  # a release from before SAM 2
        raise InputError(_MISSING) from error

    vision: dict = dict(backbone_feature_sizes=[[side // stride] * 2 for stride in _STRIDES])
    prompts, decoder = dict(image_size=side), {}
    if weights is None:
        widths = [8, 16, 32, 64]
        hiera = Sam2HieraDetConfig(
            hidden_size=8, embed_dim_per_stage=widths, blocks_per_stage=[1, 1, 1, 1]
        )
        vision |= dict(backbone_config=hiera, backbone_channel_list=widths[::-1])
        vision["fpn_hidden_size"] = prompts["hidden_size"] = decoder["hidden_size"] = 32
        decoder["mlp_dim"] = 32
    config = Sam2Config(
        vision_config=vision, prompt_encoder_config=prompts, mask_decoder_config=decoder
    )
    if weights is None:
        with torch.random.fork_rng(devices=[]):  # the same network in every stage and process
            torch.default_generator.manual_seed(0)
            network = Sam2Model(config)
    else:
        with torch.device("meta"):
            network = Sam2Model(config)
        load_weights(network.to_empty(device="cpu"), weights, may_drop=_VIDEO_KEYS)
    return network.eval().requires_grad_(False)
