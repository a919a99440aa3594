"""Refiners: modules called as (RGB uint8 [H, W, 3], Cam) -> Cam, so that they chain."""
