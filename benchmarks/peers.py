"""What a user would run without ipm-wsss: the published way, in stock float32 modules."""

import numpy as np
import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from torch import Tensor, nn

from ipm_wsss.ops.affinity import pair_ends, path_affinity


def dense_walk(scores: Tensor, edge: Tensor, radius: int = 5, beta: int = 10) -> Tensor:
    """IRNet's 256 steps: the whole transition matrix, squared 8 times."""
    margins, count = (radius - 1, radius - 1, 0, radius - 1), edge.numel()
    links = path_affinity(F.pad(edge, margins, value=1.0)[None], radius)[0] ** beta
    numbers = F.pad(torch.arange(count, device=edge.device).view_as(edge), margins, value=count)
    source, partner = pair_ends(numbers, radius)
    matrix = torch.eye(count + 1, device=edge.device)
    matrix[source, partner] = matrix[partner, source] = links
    matrix = F.normalize(matrix[:count, :count], p=1, dim=0)
    for _ in range(8):
        matrix = matrix @ matrix
    return ((scores * (1 - edge)).flatten(1) @ matrix).view_as(scores)


def pydensecrf(image: np.ndarray, probs: np.ndarray, steps: int) -> np.ndarray:
    from pydensecrf.densecrf import DenseCRF2D

    crf = DenseCRF2D(image.shape[1], image.shape[0], len(probs))
    crf.setUnaryEnergy(-np.log(probs.clip(1e-5)).reshape(len(probs), -1))
    crf.addPairwiseGaussian(1, 3)
    crf.addPairwiseBilateral(67, 3, image, 4)
    return np.array(crf.inference(steps)).reshape(probs.shape)


def stock_resnet(ours: dict) -> dict:
    """The config of MMSegmentation's own ResNet of the same shape."""
    same = {key: ours[key] for key in ("depth", "strides", "dilations") if key in ours}
    return dict(
        type="ResNet", norm_cfg=dict(type="BN", requires_grad=False), norm_eval=True, **same
    )


def cams(backbone: nn.Module, head: nn.Module, image: Tensor, scales: list[float]) -> Tensor:
    total = torch.zeros((), device=image.device)
    for scale in scales:
        view = F.interpolate(image, scale_factor=scale, mode="bicubic")
        maps = head(backbone(torch.cat([view, view.flip(-1)]))).relu()
        grid = [side // 4 for side in image.shape[-2:]]
        total = total + F.interpolate(maps[:1] + maps[1:].flip(-1), grid, mode="bilinear")
    return total


class PassEachBranch(nn.Module):
    """A frozen backbone that runs once for each of three branches."""

    def __init__(self, backbone: dict) -> None:
        super().__init__()
        self.backbone = MODELS.build(backbone).requires_grad_(False)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return [self.backbone(images) for _ in range(3)][-1]


@MODELS.register_module()
class PlainAsppHead(BaseDecodeHead):
    """DeepLab-v2's head as four dilated convolutions."""

    def __init__(self, in_channels: int, num_classes: int, dilations: list[int]) -> None:
        super().__init__(in_channels, in_channels, num_classes=num_classes)
        del self.conv_seg
        self.branches = nn.ModuleList(
            nn.Conv2d(in_channels, num_classes, 3, padding=rate, dilation=rate)
            for rate in dilations
        )

    def forward(self, inputs: list[Tensor]) -> Tensor:
        return sum(branch(inputs[-1]) for branch in self.branches)
