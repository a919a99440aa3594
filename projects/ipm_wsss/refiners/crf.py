"""A dense CRF that moves a Cam's boundaries onto the image's."""

from dataclasses import replace

from mmseg.registry import MODELS
from torch import Tensor, nn

from ..ops.maps import EPS, label_scores, shrink_photo
from ..ops.snap import SnapSettings, snap_to_edges
from ..ranges import Count, Positive
from ..structures import Cam


@MODELS.register_module()
class DenseCrfRefiner(nn.Module):
    """Turns the scores, the background's included, into probabilities and refines those.

    Args:
        crf: Arguments of `ops.snap.snap_to_edges`.
        max_side: A larger image is shrunk to this first; the kernels' widths apply after that.
        sharpness: The scores times this are logits. None scales them to sum to 1 instead.
    """

    def __init__(
        self,
        crf: SnapSettings | None = None,
        max_side: Count = 512,
        sharpness: Positive | None = None,
    ) -> None:
        super().__init__()
        self.crf, self.max_side, self.sharpness = crf or {}, max_side, sharpness

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        photo = shrink_photo(image, self.max_side)
        scores = label_scores(cam, (photo.shape[0], photo.shape[1]))
        logits = scores * self.sharpness if self.sharpness else scores.clamp_min(EPS).log()
        marginals = snap_to_edges(photo, logits, **self.crf)
        return replace(cam, scores=marginals[1:], background=marginals[0])
