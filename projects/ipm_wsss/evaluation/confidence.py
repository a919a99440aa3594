"""How far each mask can be believed, judged without any true mask."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from ..ops.maps import to_mask
from ..store.corrections import corrected
from ..store.images import Pixels
from ..store.last_run import read_last_run
from ..store.marks import marks_file
from ..store.run import DRAFTS, Run
from ..structures import Cam, Record
from ..threads import in_threads
from .tag_doubts import tag_chances

_COMPARED_SIDE = 256


@dataclass(frozen=True)
class Evidence:
    """What a run knows about one image's mask. The arrays have an entry for each of its tags."""

    record: Record
    areas: NDArray  # shares of the image
    overlaps: NDArray  # the IoU of the mask and the round before it
    clues: dict[str, NDArray]  # what the seeds' model noted
    chances: NDArray | None = None  # of every class's tag, from how the image looks


def evidence_in(run: Run, drafted: bool, relearnt: Mapping[int, float]) -> list[Evidence]:
    """For every training image. Unless the run `drafted` its masks, they came from the seeds.

    The drafts of a class that corrections have `relearnt` were wrong, so its IoU on those takes
    the place of its overlaps.
    """
    corrections = read_last_run(run.path).corrections

    def read(record: Record) -> Evidence:
        draft = run.mask(record.id, DRAFTS) if drafted and record.tags else None
        if draft is not None and record.id in corrections:
            draft = corrected(draft, marks_file(run.path, record.id))
        found = weigh(record, run.mask(record.id), run.cam(record.id), draft)
        pairs = zip(record.tags, found.overlaps, strict=True)
        overlaps = [relearnt.get(tag, overlap) for tag, overlap in pairs]
        return found if record.id in corrections else replace(found, overlaps=np.array(overlaps))

    found = in_threads(read, run.collection.training)
    if not all("gist" in each.clues for each in found):
        return found
    tags = torch.zeros(len(found), len(run.collection.classes))
    for row, each in zip(tags, found, strict=True):
        row[list(each.record.tags)] = 1
    gists = torch.from_numpy(np.stack([each.clues["gist"] for each in found]))
    chances = tag_chances(gists, tags).numpy()
    return [replace(each, chances=row) for each, row in zip(found, chances, strict=True)]


def weigh(record: Record, mask: Pixels, seeds: Cam, draft: Pixels | None = None) -> Evidence:
    """A clear object hardly changes from one round to the next. A diffuse one ends up anywhere."""
    tags, step = np.array(record.tags, np.uint8), -(-max(mask.shape) // _COMPARED_SIDE)
    areas = np.array(Image.fromarray(mask).histogram())[tags] / mask.size
    mask = mask[::step, ::step]
    if draft is None:
        earlier = to_mask(replace(seeds, image_size=(mask.shape[0], mask.shape[1]))).numpy()
    else:
        earlier = draft[::step, ::step]
    now, before = (each == tags[:, None, None] for each in (mask, earlier))
    both, either = (x.sum(axis=(1, 2)) for x in (now & before, now | before))
    clues = {name: clue.numpy() for name, clue in seeds.clues.items()}
    return Evidence(record, areas, both / either.clip(1), clues)
