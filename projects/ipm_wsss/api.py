"""The Python interface: `ipm_wsss.run` and `ipm_wsss.Segmenter`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .pipeline.choices import Choices
from .pipeline.run import run as run_stages
from .segmenter import Segmenter as Segmenter
from .store.run import MASKS


def run(
    data: str | Path,
    out: str | Path,
    *,
    tags: str | Path | None = None,
    truth: str | Path | None = None,
    saliency: str | Path | None = None,
    corrections: str | Path | None = None,
    image_column: str | None = None,
    tag_columns: Sequence[str] | None = None,
    tag_separator: str | None = None,
    background: Sequence[str] | None = None,
    no_background: bool | None = None,
    val: float | None = None,
    tile: int | None = None,
    recipe: str | None = None,
    schedule: str | None = None,
    refiners: Sequence[str] | None = None,
    segmenter: str | None = None,
    until_masks: bool = False,
    keep_cache: bool = False,
    overlays: bool = False,
    seed: int = 0,
    nproc: int = 1,
    device: str | None = None,
    cfg_options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """`ipm-wsss run`, with its options. Returns what `metrics.json` holds.

    A script that asks for more than one process needs `if __name__ == "__main__":`.
    """
    described = (tags, truth, saliency, image_column, tag_columns, tag_separator, background)
    remembered = (recipe, schedule, *described, no_background, val, tile)
    choices = Choices(*remembered, refiners, segmenter, seed, cfg_options or {})
    until = MASKS if until_masks else None
    once: dict = dict(corrections=Path(corrections) if corrections else None, overlays=overlays)
    return run_stages(
        Path(data), Path(out), choices, until, keep_cache, nproc, device=device, **once
    )
