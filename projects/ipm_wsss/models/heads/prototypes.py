"""Class maps from one prototype a class, fitted in closed form on frozen features."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmengine.dist import all_reduce
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...ops.maps import EPS, fill_hollows, normalise
from ...ranges import NonNegative, Positive, Share

_WELL_SEPARATED = 3  # standard deviations between the peaks of tagged and untagged images


@MODELS.register_module()
class PrototypeHead(nn.Module):
    """A patch's score is its feature, less the background's mean, times the class's prototype.

    A trained classifier leans on whatever tells the tags apart, such as rails for trains. A mean
    of the class's own patches does not. Each pass over the data calls `begin`, `observe` for every
    image, and `solve`. Only sums are kept, so time is linear and memory flat.

    The first pass regresses each image's attended feature on its tags, which parts classes that
    occur together. Later passes average the patches that the current maps choose. A rival
    prototype starts without the attention, for a class that does not draw it.

    Args:
        attention_power: Of the first pass's weights. 0 ignores the attention.
        score_power: Of the later passes' weights.
        background_below: A patch whose scores, over their peaks, are all under this is background.
        context: The share of an image's own background in what is subtracted from its objects.
        shrinkage: Prototypes are whitened by the covariance plus this many mean variances.
        fill: Whether patches that a map encloses count as the class. Attention favours outlines.
        rival_margin: The rival wins if it parts tagged from untagged images this many times better.
    """

    centre: Tensor

    def __init__(
        self,
        in_channels: Sequence[int],
        num_classes: int,
        attention_power: NonNegative = 2,
        score_power: NonNegative = 4,
        background_below: Share = 0.3,
        context: Share = 0.5,
        shrinkage: Positive = 5,
        fill: bool = True,
        rival_margin: NonNegative = 2,
    ) -> None:
        super().__init__()
        self.attention_power, self.score_power = attention_power, score_power
        self.background_below, self.context, self.shrinkage = background_below, context, shrinkage
        self.fill, self.rival_margin = fill, rival_margin
        self.prototypes = nn.Parameter(torch.zeros(num_classes - 1, in_channels[-1]))
        self.register_buffer("centre", torch.zeros(in_channels[-1]))
        self._sums: dict[str, Tensor] = {}
        self._candidates: Tensor | None = None  # [2, classes, C]: with attention, and the rivals

    def forward(self, levels: Sequence[Tensor], images: Tensor | None = None) -> Tensor:
        bias = -self.prototypes @ self.centre
        return F.conv2d(levels[-1], self.prototypes[..., None, None], bias)

    def begin(self) -> None:
        classes, channels = self.prototypes.shape
        shapes = dict(
            objects=(2, classes, channels),
            tag_pairs=(classes, classes),
            background=(channels,),
            background_area=(),
            products=(channels, channels),
            peaks=(2, 3, 2, classes),  # untagged and tagged; powers 0 to 2; candidates
        )
        self._sums = {
            name: self.centre.new_zeros(shape, dtype=torch.float64)
            for name, shape in shapes.items()
        }

    @torch.no_grad()
    def observe(self, features: Tensor, attention: Tensor, tags: Sequence[int]) -> None:
        """One image: features [C, h, w], attention [h, w] and its mask values."""
        patches, sums = features.flatten(1).T, self._sums
        rows = torch.tensor(tags, dtype=torch.long, device=features.device) - 1
        if self._candidates is None:
            background = torch.ones_like(attention).flatten()
            weights = torch.stack([attention.flatten() ** self.attention_power, background])
            objects = (F.normalize(weights, p=1, dim=1, eps=1e-30) @ patches)[:, None]
            sums["tag_pairs"][rows[:, None], rows] += 1
            sums["products"] += patches.T @ patches / len(patches)
        else:
            centred = patches - self.centre
            scores = self._candidates @ centred.T
            objects, background = self._split(
                centred, scores[:, rows].unflatten(2, attention.shape)
            )
            peaks = scores.amax(dim=2).double()
            tagged = torch.zeros_like(peaks[0]).index_fill(0, rows, 1)
            powers = torch.stack([peaks**power for power in range(3)])
            sums["peaks"] += torch.stack([powers * (1 - tagged), powers * tagged])
        sums["objects"][:, rows] += objects
        sums["background"] += background @ patches / len(patches)
        sums["background_area"] += background.mean()

    def _split(self, centred: Tensor, maps: Tensor) -> tuple[Tensor, Tensor]:
        """Each tagged class's mean less its surroundings [2, K, C], and the background as 0/1."""
        scores = normalise(fill_hollows(maps) if self.fill else maps).flatten(2)
        best = F.pad(scores, (0, 0, 1, 0)).amax(dim=1, keepdim=True)
        background = (best < self.background_below).float()
        weights = F.normalize(scores**self.score_power * (scores == best), p=1, dim=2)
        around = background / (background.sum(dim=2, keepdim=True) + EPS)
        return (weights - self.context * around) @ centred, background[0, 0]

    @torch.no_grad()
    def solve(self, last: bool) -> None:
        """End a pass, with the sums of all ranks."""
        for total in self._sums.values():
            all_reduce(total)
        objects, pairs, background, area, products, peaks = self._sums.values()
        centre = background / area.clamp_min(EPS)
        if self._candidates is None:
            self._covariance = products / area - centre.outer(centre)
            centred = objects - pairs.diagonal()[:, None] * centre
            objects = torch.linalg.solve(_with_ridge(pairs, 1), centred)
        self._candidates = F.normalize(objects, dim=2).float()
        self.centre.copy_(centre)
        if last:
            own, rival = _separation(peaks)
            beaten = (own < _WELL_SEPARATED) & (rival > self.rival_margin * own.clamp_min(0))
            chosen = torch.where(beaten[:, None], objects[1], objects[0])
            ridge = self.shrinkage * self._covariance.diagonal().mean().clamp_min(1e-9)
            whitened = torch.linalg.solve(_with_ridge(self._covariance, ridge), chosen.T).T
            self.prototypes.copy_(F.normalize(whitened, dim=1))


def _separation(moments: Tensor) -> Tensor:
    """Cohen's d between tagged and untagged images; NaN, which beats nothing, without both."""
    means, squares = (moments[:, power] / moments[:, 0] for power in (1, 2))
    return (means[1] - means[0]) / (squares - means.square()).mean(dim=0).clamp_min(1e-12).sqrt()


def _with_ridge(matrix: Tensor, ridge: Tensor | float) -> Tensor:
    return matrix + ridge * torch.eye(len(matrix), dtype=matrix.dtype, device=matrix.device)
