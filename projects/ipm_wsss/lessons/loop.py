"""Shows a model the corrected images and a sample of the others, so that time does not grow."""

from collections.abc import Sequence

from mmengine.runner import Runner
from mmseg.registry import LOOPS

from ..engine.trial_loop import TrialLoop, evenly, some_of_each_class
from ..ranges import Count

_OF_A_RARE_CLASS = 4


@LOOPS.register_module()
class LessonLoop(TrialLoop):
    """Takes up to so many `corrected` images, and about so many `others`."""

    def __init__(
        self, runner: Runner, dataloader: dict, corrected: Count = 200, others: Count = 200
    ) -> None:
        self.counts = {True: corrected, False: others}
        super().__init__(runner, dataloader)

    def choose(self, images: Sequence[dict]) -> list[int]:
        chosen = set[int]()
        for is_corrected, count in self.counts.items():
            own = [i for i, each in enumerate(images) if bool(each["correction"]) == is_corrected]
            rare = some_of_each_class([images[i]["tags"] for i in own], _OF_A_RARE_CLASS)
            chosen.update(evenly(own, count), (own[i] for i in rare))
        return sorted(chosen)
