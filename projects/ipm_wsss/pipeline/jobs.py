"""What is left to do in a run folder, and why."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from ..errors import some
from ..store.shelf import Made, Shelf
from ..store.workshop import Workshop
from ..structures import Collection, Record
from .stage import Stage


@dataclass(frozen=True)
class Job:
    stage: Stage
    wanted: Made
    shelf: Shelf  # where it is built: in place, or beside the result that it will replace
    intact: set[str]  # files that are there already
    reusable: set[str]  # files that the result to be replaced has for it
    records: list[Record]  # the images that it has to work on
    total: int  # of all the stage's images
    reason: str

    @property
    def cost(self) -> float:
        return self.stage.cost * len(self.records) / self.total if self.records else 0


def jobs_left(
    stages: Sequence[Stage],
    wanted: Mapping[str, Made],
    collection: Collection,
    shop: Workshop,
    only: Container[str] | None = None,
) -> dict[str, Job]:
    """A cache is filled only for a stage that reads it.

    With `only`, so is every other stage that trains nothing, apart from those images.
    """
    beside: set[str] = set()
    for stage in stages:
        outdated = shop.current.made(stage.name).key not in ("", wanted[stage.name].key)
        if not stage.cache and (outdated or beside.intersection(stage.reads)):
            beside.add(stage.name)

    jobs, asked = {}, defaultdict[str, set[str]](set)
    for stage in reversed(stages):
        name, goal = stage.name, wanted[stage.name]
        everything = stage.action == "train" or (only is None and not stage.cache)
        own = () if stage.cache else only or ()
        needed = [
            r for r in stage.records(collection) if everything or r.id in own or r.id in asked[name]
        ]
        if stage.cache and not needed:
            continue
        shelf = shop.unfinished if name in beside else shop.current
        intact = shelf.intact(name, goal.keys)
        reusable = shop.current.intact(name, goal.keys) - intact if name in beside else set()
        files = zip(needed, stage.files(needed), strict=True)
        records = [record for record, file in files if file not in intact and file not in reusable]
        for source in stage.reads_files_of:
            asked[source].update(record.id for record in records)
        if (
            records
            or name in beside
            or shelf.made(name).key != goal.key
            or not shelf.made(name).done
        ):
            reason = _reason(shop.current.made(name), goal)
            total = len(stage.records(collection))
            jobs[name] = Job(stage, goal, shelf, intact, reusable, records, total, reason)
    return dict(reversed(jobs.items()))


def left_behind(stages: Sequence[Stage], replaced: Sequence[str], shelf: Shelf) -> list[str]:
    """The stored stages that are not asked for now, and were made from those to be `replaced`."""
    others = {n: made for n, made in shelf.records.items() if n not in {s.name for s in stages}}
    outdated = set(replaced)
    while more := {n for n, made in others.items() if outdated & {*made.reads}} - outdated:
        outdated |= more
    return [name for name in others if name in outdated]


def _reason(old: Made, new: Made) -> str:
    if not old.key:
        return "it is not made yet"
    if old.key == new.key:
        return "files are missing, damaged or saved anew" if old.done else "it was interrupted"
    if not old.sources:
        return "the photos, the tags or its settings changed"
    names = [n for n in {**new.sources, **old.sources} if old.sources.get(n) != new.sources.get(n)]
    if old.sources.get("model.type") != new.sources.get("model.type") or old.reads != new.reads:
        return "the recipe changed"
    own = [name for name in names if not name.startswith("`")]  # an input follows from these
    return f"{some(own or names, 4)} changed"
