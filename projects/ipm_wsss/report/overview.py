"""All that the page shows apart from pictures, as JSON."""

from collections.abc import Sequence
from typing import Any

from ..structures import IGNORE, Record
from .curves import loss_curve
from .pictures import COLOURS
from .results import Results, file_name, key_of
from .standing import verdict, weakest_first

_COMPARED = 12


def overview(results: Results) -> dict[str, Any]:
    collection, last, standings = results.collection, results.last, weakest_first(results)
    colours = ["#" + bytes(colour).hex() for colour in COLOURS]
    return dict(
        name=results.run.path.resolve().name,
        recipe=results.metrics.get("recipe"),
        schedule=results.metrics.get("schedule"),
        hasBackground=collection.has_background,
        verdict=verdict(results, standings),
        notes=last.notes,
        classes=[dict(name=n, colour=colours[value]) for value, n in enumerate(collection.classes)],
        unsureColour=colours[IGNORE],
        standings=standings,
        stages=[_stage(results, name) for name in results.stages],
        layers=[dict(name=name, kind=layer.kind) for name, layer in results.layers.items()],
        # Rows, not objects: there may be a hundred thousand. The most suspect comes first.
        images=[
            (key_of(r.id), file_name(r), r.tags, *results.suspicion(r), r.id in last.true_masks)
            for r in results.ranked
        ],
        corrected=[*map(key_of, last.corrections)],
        mended=[*map(key_of, last.table_tags)],
        correctFirst=[key_of(record.id) for record in results.correct_first],
        compared=[key_of(record.id) for record in compared(results)],
    )


def compared(results: Results) -> list[Record]:
    """The images to show stage by stage, from confident to doubtful."""
    tagged = [record for record in reversed(results.ranked) if record.tags]
    return spread([*filter(results.true_mask, tagged)] or tagged, _COMPARED)


def spread(ranked: Sequence[Record], count: int) -> list[Record]:
    """Evenly through the ranking, so that the page does not flatter the run."""
    count = min(count, len(ranked))
    return [ranked[int((step + 0.5) * len(ranked) / count)] for step in range(count)]


def _stage(results: Results, name: str) -> dict[str, Any]:
    curve = loss_curve(results.run.folder(name)) if results.run.has_trained(name) else None
    return dict(results.stages[name], name=name, curve=curve and vars(curve))
