"""Tensor maths as plain functions. Nothing here imports an OpenMMLab package."""

from .crf import dense_crf
from .walk import random_walk

__all__ = ["dense_crf", "random_walk"]
