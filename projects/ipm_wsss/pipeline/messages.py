"""What a run tells its user: before it starts, and about the files that it moved."""

import sys
from collections.abc import Sequence

from ..datasets.check import advice
from ..engine.device import described
from ..errors import some
from ..store.run import SET_ASIDE
from ..store.workshop import Workshop
from .ipm_variant import NOTES, ipm_variant
from .survey import Survey


def say(line: str) -> None:
    print(line, file=sys.stderr)


def notes_on(found: Survey, shop: Workshop) -> list[str]:
    """What does not stop the run, but may not be what the user meant. The report repeats them."""
    stages, corrections = found.stages, found.corrections
    notes = advice(found.collection) + [stage.note for stage in stages if stage.note]
    notes += [f"The run reads the {n} maps that you gave." for stage in stages for n in stage.given]
    if variant := ipm_variant(stages):
        notes.append(NOTES[variant])
    if corrections.unmatched:
        notes.append(
            f"Not used as corrections: {some([*map(str, corrections.unmatched)])}. A correction is "
            "named as its image's mask is, and ends in .png."
        )
    if corrections.outdated:
        notes.append(
            f"The photos of {some(corrections.outdated)} changed since their masks were corrected, "
            f"so those corrections are not used. If one in {corrections.folder} still fits, "
            "copy it over its mask."
        )
    if idle := [name for name in shop.unfinished.records if name not in found.jobs]:
        notes.append(
            f"{shop.unfinished.root} holds unfinished work on {some(idle)} from another command. "
            "Give that command again to finish it, or delete the folder."
        )
    return notes


def announce(found: Survey, notes: Sequence[str], replaced: Sequence[str], shop: Workshop) -> None:
    collection, corrections = found.collection, found.corrections
    say(f"{len(collection.training)} images, {len(collection.classes) - 1} classes")
    for note in notes:
        say(f"note: {note}")
    if edits := some([*corrections.edits]):
        say(f"Edited masks become corrections in {corrections.folder}: {edits}")
    if not found.jobs:
        return
    say(described())
    say("To make:")
    for name, job in found.jobs.items():
        count, total = len(job.records), job.total
        part = f" for {count} of {total} images" if 0 < count < total else ""
        if count or not job.stage.cache:
            say(f"  {name}{part}, because {job.reason}")
    for name in (name for name in replaced if name not in found.jobs):
        say(f"  not {name}, which was made from these and goes to {shop.replaced.folder(name)}")
    say(f"Disk needed: up to {max(found.disk_needed / 1e9, 0.1):.1f} GB")


def say_what_moved(found: Survey, replaced: Sequence[str], shop: Workshop) -> None:
    if older := [name for name in replaced if shop.replaced.folder(name).exists()]:
        say(f"The earlier {', '.join(older)} stay in {shop.replaced.root} until replaced again.")
    if found.corrections.late:
        say(f"Edited meanwhile: {some(found.corrections.late)}. Run again to learn from that.")
    if shop.set_aside_files:
        folder = shop.path / SET_ASIDE
        names = some([str(path.relative_to(folder)) for path in shop.set_aside_files])
        say(f"Not ours to delete, so moved to {folder}: {names}")
