"""IPM's branches on a trained classifier."""

from collections.abc import Sequence

from mmseg.registry import MODELS
from torch import Tensor

from ..ranges import NonNegative
from ..store.weights import load_weights
from .base import Samples, build_on, seeds_of
from .cam_classifier import ClassifierTraining
from .precision import Precision, autocast
from .seed_model import SeedModel, SeedSettings, tag_vectors


class IpmSeedSettings(SeedSettings, total=False):
    gamma: NonNegative  # of eq. 10


@MODELS.register_module()
class IpmClassifier(SeedModel):
    """One pass of a frozen backbone feeds the classical head and every perturbed branch.

    Args:
        backbone, head: As in the classifier's own config.
        classifier_weights: The checkpoint that training that config wrote.
    """

    def __init__(
        self,
        backbone: dict,
        head: dict,
        neck: dict,
        branch_head: dict,
        classifier_weights: str | None = None,
        data_preprocessor: dict | None = None,
        train_cfg: ClassifierTraining | None = None,  # the classifier's, inherited; unused
        test_cfg: IpmSeedSettings | None = None,
        precision: Precision = "auto",
    ) -> None:
        super().__init__(data_preprocessor, dict(gamma=0.8) | dict(test_cfg or {}))
        classifier = dict(type="CamClassifier", backbone=backbone, head=head, precision=precision)
        self.classifier = MODELS.build(classifier).requires_grad_(False)
        self.neck = build_on(self.classifier.backbone, neck)
        self.branch_head = MODELS.build(dict(branch_head, in_channels=self.neck.out_channels))
        self.classifier_weights, self.precision = classifier_weights, precision

    def init_weights(self) -> None:
        assert self.classifier_weights, "give classifier_weights"
        load_weights(self.classifier, self.classifier_weights)

    def train(self, mode: bool = True) -> "IpmClassifier":
        super().train(mode)
        self.classifier.eval()
        return self

    def tensors(self, inputs: Tensor) -> Tensor:
        return self._branches(inputs)[0]

    def evidence(self, maps: Tensor) -> Tensor:
        return self.branch_head.evidence(maps)

    def summed_maps(self, image: Tensor, class_ids: Tensor) -> Tensor:
        return self.branch_head.calibrated(super().summed_maps(image, class_ids))

    def fuse(self, maps: Tensor) -> Tensor:
        return self.branch_head.fuse(maps, self.test_cfg["gamma"])

    def loss(self, inputs: Tensor, samples: Samples) -> dict[str, Tensor]:
        maps, information = self._branches(inputs, seeds_of(samples))
        return self.branch_head.loss(maps, information, tag_vectors(samples, maps))

    def _branches(self, inputs: Tensor, seeds: Sequence[int] = ()) -> tuple[Tensor, Tensor | None]:
        with autocast(self.precision, inputs.device):
            backbone = self.classifier.backbone
            levels = backbone(inputs)
            perturbed = self.neck(levels, seeds, getattr(backbone, "next_level", None))
            maps = self.branch_head(self.classifier.head(levels, inputs), perturbed.features)
        return maps.float(), perturbed.information
