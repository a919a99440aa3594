"""Shows a model the corrected images and a bounded sample of the others."""

from collections.abc import Sequence

from mmengine.runner import Runner
from mmseg.registry import LOOPS

from ..engine.trial_loop import TrialLoop, evenly, some_of_each_class
from ..ranges import Count

_OF_A_RARE_CLASS = 4
_OF_A_LARGE_SET, _MOST = 0.4, 1000


@LOOPS.register_module()
class LessonLoop(TrialLoop):
    """Takes about so many `corrected` images, and of the others `tagged` and `untagged` ones.

    Of a large set it takes more tagged images, or the decoder would forget the rest.
    """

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
            if kind == "tagged":
                count = max(count, min(round(_OF_A_LARGE_SET * len(own)), _MOST))
            rare = some_of_each_class([images[i]["tags"] for i in own], _OF_A_RARE_CLASS)
            chosen.update(evenly(own, count), (own[i] for i in rare))
        return sorted(chosen)


def _kind_of(image: dict) -> str:
    return "corrected" if image["correction"] else "tagged" if image["tags"] else "untagged"
