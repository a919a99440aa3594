"""What the stages hand to one another. In masks 0 is background and 1..C are the classes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import torch
    from torch import Tensor

BACKGROUND = "background"
IGNORE = 255
MAX_CLASSES = IGNORE - 1
NO_BACKGROUND = -1.0  # as a Cam's background score: every class beats it
SALIENT = IGNORE - 1  # saliency travels as a mask does, so 255 stays the padding

Size = tuple[int, int]  # height, width


@dataclass(frozen=True)
class Record:
    """One tagged image. It does not know its true mask: only evaluation finds those."""

    id: str  # opaque; what is stored for the image is named `<id>.png` or `<id>.npz`
    image: Path
    tags: tuple[int, ...]  # sorted mask values


@dataclass(frozen=True)
class Collection:
    """A user's images and tags, in whatever layout they came."""

    image_folder: Path
    classes: tuple[str, ...]  # by mask value
    training: list[Record]
    held_out: list[Record]  # to score the segmenter on; no stage reads their tags
    problems: list[str] = field(default_factory=list)  # any of these stops a run
    notes: list[str] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)  # how the tags were read, for `check` to show
    held_out_tags: dict[str, tuple[int, ...]] = field(default_factory=dict)  # only to judge by
    has_background: bool = True  # without one, every pixel has a class, and 0 is never written
    spared: frozenset[str] = frozenset()  # training images that the segmenter is only judged on


@dataclass(frozen=True)
class Cam:
    """Evidence for each tagged class of one image, on any grid that spans the whole image."""

    class_ids: Tensor  # [K] sorted mask values; K may be 0
    scores: Tensor  # [K, h, w]
    background: Tensor  # the score that a class must beat: one number, or a map [h, w]
    image_size: Size
    features: Tensor | None = None  # [C, h', w'] from a frozen backbone, for refiners; not stored
    difference: Tensor | None = None  # [h, w]: what IPM added or took away, for the report
    clues: dict[str, Tensor] = field(default_factory=dict)  # by which a run judges its own masks
    objects: Tensor | None = None  # [h', w']: numbers from 1 that part touching objects; not stored

    def to(self, device: torch.device, **options: Any) -> Cam:
        moved = {
            name: value.to(device, **options)
            for name, value in vars(self).items()
            if hasattr(value, "to")
        }
        return replace(self, **moved)


@dataclass(frozen=True)
class Patches:
    """What a frozen backbone sees in an image, on a grid that spans all of it."""

    levels: tuple[Tensor, ...]  # [..., C, h, w] from shallow to deep; a feature has unit length
    attention: Tensor  # [..., h, w]: where the class token looks, a guess at where objects are

    @property
    def features(self) -> Tensor:
        return self.levels[-1]
