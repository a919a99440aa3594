"""Moves a Cam's boundaries onto those of Segment Anything's regions. It was trained on masks."""

from dataclasses import replace

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor

from ..models.precision import Precision
from ..models.sam import SAM_WEIGHTS, Sam, Side
from ..ops.maps import EPS, label_scores, label_values, resize
from ..ops.proposals import objects_among, points_on, vote, winners
from ..ranges import Count, Positive, Share
from ..store.weights import load_weights
from ..structures import Cam

_SHARPNESS = 10  # scores times this are logits


@MODELS.register_module()
class SamRefiner(BaseModule):
    """Asks SAM about points on the classes and around them, and lets its regions vote.

    A class that is not `suited` keeps the pixels that it has, and gains none.

    Args:
        weights: The checkpoint of a `SamTrial`, which says what is suited. None takes every class.
        sam_weights, side, precision: See `models.sam.Sam`.
        points: About so many prompts an image, of three regions each.
        inertia: What the earlier chances count, beside a vote of 1 from a perfect region.
        kept: The earlier scores' share in the result, so that a later CRF finds thin parts again.
    """

    suited: Tensor

    def __init__(
        self,
        num_classes: int,
        weights: str | None = None,
        sam_weights: str | None = SAM_WEIGHTS,
        side: Side = 512,
        precision: Precision = "auto",
        points: Count = 20,
        inertia: Positive = 0.2,
        kept: Share = 0.4,
    ) -> None:
        super().__init__()
        self.sam = Sam(sam_weights, side, precision, compiled=True)
        self.weights, self.points, self.inertia, self.kept = weights, points, inertia, kept
        self.register_buffer("suited", torch.ones(num_classes, dtype=torch.bool))

    def init_weights(self) -> None:
        if self.weights:
            measures = ("fits", "contrasts")
            load_weights(self, self.weights, measures, lambda key: key.removeprefix("refiner."))

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        grid = (self.sam.side // 4,) * 2
        fine = (max(grid[0], cam.scores.shape[1]), max(grid[1], cam.scores.shape[2]))
        earlier, suited = label_scores(cam, fine), self.suited[label_values(cam)][:, None, None]
        labels = winners(earlier)
        if not (asked := (labels * suited)[1:]).any():
            return cam
        regions, quality = self.regions(image, asked)
        chances = (_SHARPNESS * resize(earlier, grid)).softmax(dim=0)
        voted = vote(regions, quality, chances.flatten(1), self.inertia)
        objects = objects_among(regions, quality, (winners(voted) * suited[..., 0])[1:])
        scores = resize(voted.unflatten(1, grid), fine) * suited
        scores = (scores / (scores.sum(dim=0) + EPS)).lerp(earlier, self.kept)
        scores = torch.where((labels * suited).any(dim=0), scores, earlier)
        return replace(cam, scores=scores[1:], background=scores[0], objects=objects.view(grid))

    def regions(self, image: Tensor, classes: Tensor) -> tuple[Tensor, Tensor]:
        """Soft regions [R, n * n] on and around the 0/1 `classes` [K, h, w], and their quality."""
        embedding = self.sam.embed(image)
        features = embedding.levels[-1][0].float()
        shares = F.adaptive_avg_pool2d(classes, (features.shape[1], features.shape[2]))
        points = points_on(shares.cpu(), features.cpu(), self.points)  # many small steps
        logits, quality = self.sam.propose(embedding, points)
        return (logits.flatten(0, 1).flatten(1) / 2 + 0.5).clamp_(0, 1), quality.flatten()
