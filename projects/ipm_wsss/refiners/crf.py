"""A dense CRF that moves a Cam's boundaries onto the image's."""

import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ..ops.crf import dense_crf
from ..ops.maps import EPS, label_scores
from ..structures import Cam


@MODELS.register_module()
class DenseCrfRefiner(nn.Module):
    """The scores, the background's included, are scaled to sum to 1 and taken as probabilities.

    Args:
        crf: Arguments of `ops.dense_crf`.
        max_side: A larger image is shrunk to this first; the kernels' widths apply after that.
    """

    def __init__(self, crf: dict | None = None, max_side: int = 512) -> None:
        super().__init__()
        self.crf, self.max_side = crf or {}, max_side

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        ratio = min(1, self.max_side / max(image.shape[:2]))
        height, width = (max(1, round(side * ratio)) for side in image.shape[:2])
        planes = image.permute(2, 0, 1)[None].float()
        planes = F.interpolate(planes, (height, width), mode="bilinear", antialias=True)
        colours = planes[0].round().byte().permute(1, 2, 0)
        scores = label_scores(cam, (height, width)).clamp_min(EPS)
        marginals = dense_crf(colours, scores / scores.sum(dim=0), **self.crf)
        return Cam(cam.class_ids, marginals[1:], marginals[0], cam.image_size)
