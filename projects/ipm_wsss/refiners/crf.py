"""A dense CRF that moves a Cam's boundaries onto the image's."""

from mmseg.registry import MODELS
from torch import Tensor, nn

from ..ops.crf import dense_crf
from ..ops.maps import EPS, label_scores
from ..structures import Cam


@MODELS.register_module()
class DenseCrfRefiner(nn.Module):
    """Probabilities go as the scores to the power `sharpness`. `crf` is for `ops.dense_crf`."""

    def __init__(self, sharpness: float = 1.0, crf: dict | None = None) -> None:
        super().__init__()
        self.sharpness, self.crf = sharpness, crf or {}

    def forward(self, image: Tensor, cam: Cam) -> Cam:
        scores = label_scores(cam, (image.shape[0], image.shape[1]))
        probs = (self.sharpness * scores.clamp_min(EPS).log()).softmax(dim=0)
        marginals = dense_crf(image, probs, **self.crf)
        return Cam(cam.class_ids, marginals[1:], marginals[0], cam.image_size)
