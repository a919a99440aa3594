"""What the stages hand to one another. In masks 0 is background and 1..C are the classes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch
    from torch import Tensor

BACKGROUND = "background"
IGNORE = 255
MAX_CLASSES = IGNORE - 1

Size = tuple[int, int]  # height, width


@dataclass(frozen=True)
class Record:
    """One tagged image. It does not know its true mask: only evaluation finds those."""

    id: str  # opaque; what is stored for the image is named `<id>.png` or `<id>.npz`
    image: Path
    tags: tuple[int, ...]  # sorted mask values


@dataclass(frozen=True)
class Cam:
    """Evidence for each tagged class of one image, on any grid that spans the whole image."""

    class_ids: Tensor  # [K] sorted mask values; K may be 0
    scores: Tensor  # [K, h, w]
    background: Tensor  # the score that a class must beat: one number, or a map [h, w]
    image_size: Size

    def to(self, device: torch.device) -> Cam:
        tensors = (self.class_ids, self.scores, self.background)
        class_ids, scores, background = (tensor.to(device) for tensor in tensors)
        return Cam(class_ids, scores, background, self.image_size)
