"""Seeds from two sources, mixed for each class by a measure that needs no true masks."""

from collections.abc import Sequence
from typing import TypedDict

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from ..ops.maps import average_over_like, normalise, to_mask
from ..ops.windows import grid_windows, zoom_of
from ..ranges import NonNegative, Positive, Share
from ..store.weights import load_weights
from ..structures import NO_BACKGROUND, Cam
from .base import Samples, StageModel, build_on, has_background, set_mask
from .heads.leak import LeakMeter
from .seed_model import tag_vectors

_THRESHOLD = 0.52  # of a map's peak


class BlendSettings(TypedDict, total=False):
    threshold: Share  # that a class must beat
    mask: bool  # whether results also carry the thresholded seeds, at full size


@MODELS.register_module()
class BlendedSeeds(StageModel):
    """Trains an `InstanceHead` on stored features, and mixes its maps with the prototypes'.

    Prototypes find whole objects, but follow the backbone's attention, which may be on the whole
    brain and not the tumour. The instance head finds only what the untagged images lack, which
    may be a small part. The further a class's prototype leaks, the more the other counts.
    Without a background there is only the instance head.

    Args:
        prototypes, prototype_weights: The config of that model, and its fitted checkpoint.
        full_leak: From this leak on, the prototype does not count.
        temperature: The prototypes' maps are averaged over like patches with this. 0 does not.
        instance_power: Widens the instance head's maps, which are peaked.
    """

    def __init__(
        self,
        backbone: dict,
        head: dict,
        prototypes: dict,
        prototype_weights: str | None = None,
        full_leak: Positive = 0.35,
        temperature: NonNegative = 0.1,
        instance_power: Positive = 0.5,
        test_cfg: BlendSettings | None = None,
    ) -> None:
        super().__init__()
        self.backbone = MODELS.build(backbone)
        self.head = build_on(self.backbone, head)
        self.prototypes = MODELS.build(prototypes).requires_grad_(False)
        self.leak = LeakMeter(len(self.head.bias), _THRESHOLD)
        self.prototype_weights = prototype_weights
        self.test_cfg: dict = dict(threshold=_THRESHOLD, mask=True) | dict(test_cfg or {})
        self.full_leak, self.temperature = full_leak, temperature
        self.instance_power = instance_power

    def init_weights(self) -> None:
        assert self.prototype_weights, "give prototype_weights"
        load_weights(self.prototypes, self.prototype_weights)

    def loss(self, inputs: Sequence[Tensor], samples: Samples) -> dict[str, Tensor]:
        tags = tag_vectors(samples, self.head.bias[:, None, None])
        self.leak.observe([self._prototype_maps(features) for features in inputs], tags)
        return dict(loss=self.head.loss(inputs, tags, has_background(samples[0])))

    def predict(self, inputs: Sequence[Tensor], samples: Samples) -> Samples:
        for features, sample in zip(inputs, samples, strict=True):
            class_ids = torch.tensor(sample.tags, dtype=torch.long, device=features.device)
            scores, clues = self.head(features)[class_ids - 1], dict[str, Tensor]()
            if not has_background(sample):
                scores = scores.softmax(dim=0)
            elif sample.tags:
                zoom = zoom_of(sample.ori_shape, sample.get("tile"))
                scores, clues = self._blend(features, scores, class_ids, zoom)
            clues["gist"] = self._gist(features, sample.attention.to(features.device))
            to_beat = self.test_cfg["threshold"] if has_background(sample) else NO_BACKGROUND
            sample.cam = Cam(
                class_ids, scores, scores.new_tensor(to_beat), tuple(sample.ori_shape), clues=clues
            )
            if self.test_cfg["mask"]:
                set_mask(sample, to_mask(sample.cam))
        return samples

    def _blend(
        self, features: Tensor, logits: Tensor, class_ids: Tensor, zoom: float
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The seeds, and for each tag its class's `leak` and the two sources' `agreement`."""
        attended = self._prototype_maps(features)[class_ids - 1].relu()
        if self.temperature:
            attended = self._averaged(attended, self._last(features), zoom)
        sources = torch.stack([normalise(attended), normalise(logits) ** self.instance_power])
        leak, chosen = self.leak.leaks()[class_ids - 1], sources > _THRESHOLD
        share = (leak / self.full_leak).clamp(max=1).sqrt()[:, None, None]
        both, either = (x.sum(dim=(1, 2)) for x in (chosen.all(dim=0), chosen.any(dim=0)))
        clues = dict(leak=leak, agreement=both / either.clamp_min(1))
        return normalise(sources[0].lerp(sources[1], share)), clues

    def _gist(self, features: Tensor, attention: Tensor) -> Tensor:
        """The image as one vector, which owes nothing to its tags: what is attended, and all."""
        weights = torch.stack([attention.flatten(), torch.ones_like(attention).flatten()])
        return F.normalize(weights @ self._last(features).flatten(1).T, dim=1).flatten()

    def _last(self, features: Tensor) -> Tensor:
        return features[-self.backbone.level_channels[-1] :]

    def _prototype_maps(self, features: Tensor) -> Tensor:
        return self.prototypes.tensors(self._last(features)[None])[0, 0]

    def _averaged(self, maps: Tensor, features: Tensor, zoom: float) -> Tensor:
        """Window by window, since the cost is the square of the patches."""
        averaged, grid = torch.empty_like(maps), (maps.shape[1], maps.shape[2])
        for window in grid_windows(grid, zoom):
            seen = (..., *window.seen)
            mixed = average_over_like(maps[seen], features[seen], self.temperature)
            averaged[(..., *window.owned)] = mixed[(..., *window.inner)]
        return averaged
