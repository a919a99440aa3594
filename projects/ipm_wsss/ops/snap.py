"""The dense CRF, with what keeps it from harming grainy photos and thin things."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..ranges import Positive, Share
from .colours import smoothed
from .crf import CrfSettings, dense_crf


class SnapSettings(CrfSettings, total=False):
    """The arguments of `snap_to_edges` that a config gives."""

    temperature: Positive
    smooth: bool
    keep: Share | None


def snap_to_edges(
    photo: Tensor,
    logits: Tensor,
    temperature: float = 1,
    smooth: bool = False,
    keep: float | None = None,
    solver: Callable[..., Tensor] = dense_crf,
    **crf: float,
) -> Tensor:
    """Probabilities [K, H, W] from `logits` of that shape and `photo`, uint8 [H, W, 3].

    Args:
        temperature: Divides the logits, so that the photo has more say.
        smooth: Whether the photo is blurred a little first, so that its grain is no edge.
        keep: A label that is left with no more than this share of its pixels gets them all back.
        solver: The CRF itself. The ONNX export gives one that it can trace.
    """
    probs = (logits / temperature).softmax(dim=0)
    if smooth:
        photo = smoothed(photo.permute(2, 0, 1)[None].float())[0].round().byte().permute(1, 2, 0)
    snapped = solver(photo, probs, **crf)
    if keep is None:
        return snapped
    before, after = (each == each.amax(dim=0) for each in (probs, snapped))
    erased = after.sum(dim=(1, 2)) <= keep * before.sum(dim=(1, 2))
    return torch.where((before & erased[:, None, None]).any(dim=0), probs, snapped)
