"""A training's loss, from MMEngine's log, as the points of a line."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_MOST_POINTS = 200


@dataclass(frozen=True)
class Curve:
    points: str  # for an SVG polyline in a box of 100 by 100
    steps: int
    first: float
    last: float


def loss_curve(work_dir: Path) -> Curve | None:
    losses: dict[int, float] = {}
    for log in sorted(work_dir.glob("*/vis_data/scalars.json")):  # one for each try, oldest first
        for line in log.read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):  # a kill may have cut it short
                entry = json.loads(line)
                losses[entry["iter"]] = entry["loss"]
    if not losses:
        return None
    steps, values = np.array(sorted(losses.items())).T
    kept = np.unique(np.linspace(0, len(steps) - 1, _MOST_POINTS).astype(int))
    heights = 100 - 100 * values / max(values.max(), 1e-12)
    points = " ".join(f"{100 * steps[n] / steps[-1]:.1f},{heights[n]:.1f}" for n in kept)
    return Curve(points, int(steps[-1]), values[0], values[-1])
