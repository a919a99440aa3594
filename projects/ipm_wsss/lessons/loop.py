"""Shows a model the corrected images and a sample of the others, so that time does not grow."""

from collections.abc import Sequence

from mmengine.runner import Runner
from mmseg.registry import LOOPS

from ..engine.trial_loop import TrialLoop, evenly, some_of_each_class
from ..ranges import Count

_OF_A_RARE_CLASS = 4


@LOOPS.register_module()
class LessonLoop(TrialLoop):
    """Takes about so many `corrected` images, and of the others `tagged` and `untagged` ones."""

    def __init__(
        self,
        runner: Runner,
        dataloader: dict,
        corrected: Count = 200,
        tagged: Count = 256,
        untagged: Count = 48,
    ) -> None:
        self.counts = dict(corrected=corrected, tagged=tagged, untagged=untagged)
        super().__init__(runner, dataloader)

    def choose(self, images: Sequence[dict]) -> list[int]:
        chosen = set[int]()
        for kind, count in self.counts.items():
            own = [index for index, image in enumerate(images) if _kind_of(image) == kind]
            rare = some_of_each_class([images[i]["tags"] for i in own], _OF_A_RARE_CLASS)
            chosen.update(evenly(own, count), (own[i] for i in rare))
        return sorted(chosen)


def _kind_of(image: dict) -> str:
    return "corrected" if image["correction"] else "tagged" if image["tags"] else "untagged"
