"""The pictures that `report.html` carries: a bounded number, however many images the run has."""

from itertools import chain, zip_longest
from math import prod
from typing import Any

from ..store.run import MASKS
from ..structures import Record
from ..threads import in_threads
from .html import data_url
from .layers import extent_of, layer_png, read_layer, sampled, values_in
from .overview import compared, spread
from .pictures import jpeg, thumbnail
from .results import TRUTH_LAYER, Results, key_of
from .standing import weakest_first

_SIDE, _QUALITY = 400, 72
_MOST, _FEWEST, _SUSPECTS, _A_CLASS = 200, 24, 36, 6
_MOST_PIXELS = 2 * 10**9  # to decode, so that huge photos do not make the report slow


def sample_pictures(results: Results) -> dict[str, Any]:
    """By the images' keys."""
    staged = compared(results)

    def pictures(record: Record) -> tuple[str, dict[str, Any]]:
        photo, extent = thumbnail(record.image, _SIDE), extent_of(results, record)
        layers = {}
        for name in results.layers_of(record):
            if record in staged or name in (MASKS, TRUTH_LAYER):
                grid = sampled(read_layer(results, record, name, _SIDE), extent, photo.size)
                url = data_url("image/png", layer_png(grid))
                layers[name] = dict(url=url, values=values_in(grid))
        url = data_url("image/jpeg", jpeg(photo, _QUALITY))
        return key_of(record.id), dict(photo=url, size=photo.size, fullSize=extent, layers=layers)

    return dict(in_threads(pictures, _chosen(results, staged)))


def _chosen(results: Results, staged: list[Record]) -> list[Record]:
    """The most suspect, then some of each class from the weakest on, then some of all."""
    ranked = results.ranked
    pixels = max(prod(extent_of(results, record)) for record in spread(ranked, _FEWEST))
    count = min(_MOST, max(_FEWEST, _MOST_PIXELS // pixels))
    by_class: dict[int, list[Record]] = {row["value"]: [] for row in weakest_first(results)}
    for record in ranked:
        for tag in record.tags:
            by_class[tag].append(record)
    each = max(1, min(_A_CLASS, count // len(by_class)))
    in_turns = chain(*zip_longest(*(spread(own, each) for own in by_class.values())))
    suspects = ranked[: min(_SUSPECTS, count // 3)]
    wanted = chain(
        staged, suspects, results.correct_first, filter(None, in_turns), spread(ranked, count)
    )
    return [*dict.fromkeys(wanted)][:count]
