"""Which few images to correct first: typical ones of the weakest classes, unlike one another."""

from collections.abc import Container, Sequence

import numpy as np

from ..evaluation.confidence import Evidence
from ..structures import Record

_COMPARED = 300  # images of a class. That keeps the time linear
_LEAST_WEAKNESS = 0.01


def worth_correcting(
    evidence: Sequence[Evidence], corrected: Container[str], count: int = 10
) -> list[Record]:
    """The most useful first. Empty if the seeds did not note what their images look like.

    A corrected image stands for those of its classes that look like it. Each pick adds most to
    that cover. An image counts by its class's weakness, and by the root of its mask's area.
    """
    tagged = [each for each in evidence if each.record.tags and "gist" in each.clues]
    if not tagged:
        return []
    gists = np.stack([each.clues["gist"] for each in tagged])
    gists -= gists.mean(axis=0)
    gists /= np.linalg.norm(gists, axis=1, keepdims=True) + 1e-9
    done = np.array([each.record.id in corrected for each in tagged])
    classes = [
        _Class(tag, tagged, gists, done) for tag in {t for e in tagged for t in e.record.tags}
    ]
    picks: list[int] = []
    for _ in range(count):
        gains = np.full(len(tagged), -1.0)
        for each in classes:
            gains[each.members] = gains[each.members].clip(0) + each.gains()
        gains[done] = -1
        if gains.max() < 0:
            break
        picks.append(pick := int(gains.argmax()))
        done[pick] = True
        for each in classes:
            each.cover(each.members == pick)
    return [tagged[pick].record for pick in picks]


class _Class:
    def __init__(
        self, tag: int, tagged: Sequence[Evidence], gists: np.ndarray, done: np.ndarray
    ) -> None:
        members = np.flatnonzero([tag in each.record.tags for each in tagged])
        self.members = np.union1d(members[:: -(-len(members) // _COMPARED)], members[done[members]])
        own = [(tagged[i], tagged[i].record.tags.index(tag)) for i in self.members]
        weakness = max(_LEAST_WEAKNESS, 1 - np.mean([each.overlaps[at] for each, at in own]))
        sizes = np.sqrt([each.areas[at] + 1e-6 for each, at in own])
        self._needs = weakness * sizes / sizes.sum()
        self._likeness = (1 + gists[self.members] @ gists[self.members].T) / 2
        self._covered = np.zeros(len(own))
        self.cover(done[self.members])

    def gains(self) -> np.ndarray:
        return (self._likeness - self._covered).clip(0) @ self._needs

    def cover(self, by: np.ndarray) -> None:
        self._covered = np.vstack([self._covered, self._likeness[by]]).max(axis=0)
