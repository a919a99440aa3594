"""How much of a class's map lies on things that are also there without the class."""

import torch
import torch.nn.functional as F
from mmengine.dist import all_reduce
from torch import Tensor, nn

from ...ops.maps import EPS, normalise

_LEVELS = 256  # of scores from 0 to 1


class LeakMeter(nn.Module):
    """A map's area in images without the tag, over its area in those with it.

    A map that takes the whole brain for the tumour, or the street for the car, has a leak near 1.
    Its area is where it passes `threshold` times the class's usual peak. That peak is not known
    until all images are seen, so histograms of the scores are kept.
    """

    sums: Tensor

    def __init__(self, classes: int, threshold: float) -> None:
        super().__init__()
        self.threshold = threshold
        # For untagged and tagged images: the histogram, their number, and the sum of their peaks.
        self.register_buffer("sums", torch.zeros(2, classes, _LEVELS + 2))

    @torch.no_grad()
    def observe(self, batch: list[Tensor], tags: Tensor) -> None:
        """Each image's maps of all classes [C, h, w], and the images' tags as 0/1 [B, C]."""
        added = torch.zeros_like(self.sums)
        for maps, tagged in zip(batch, tags[..., None], strict=True):
            # One class's map on another's object is no leak: the better score takes that patch.
            free = (normalise(maps).flatten(1) * tagged).amax(dim=0) < self.threshold
            levels = (maps.flatten(1) * _LEVELS).long().clamp(0, _LEVELS - 1)
            row = torch.zeros_like(added[0])
            row.scatter_add_(1, levels, torch.maximum(tagged, free.float()) / levels.shape[1])
            row[:, -2], row[:, -1] = 1, maps.amax(dim=(1, 2))
            added += torch.stack([row * (1 - tagged), row * tagged])
        all_reduce(added)
        self.sums += added

    def leaks(self) -> Tensor:
        """[C]; 0 for a class that every image has."""
        means = self.sums / self.sums[..., -2:-1].clamp_min(1)
        cut = self.threshold * means[1, :, -1:] * _LEVELS
        above = F.hardtanh(torch.arange(1, _LEVELS + 1, device=cut.device) - cut, 0, 1)
        untagged, tagged = (means[..., :_LEVELS] * above).sum(dim=2)
        return untagged / (tagged + EPS)
