"""What a finished run thinks of its own results."""

from typing import Any

from ..evaluation.confidence import evidence_in
from ..evaluation.held_out import recall_by_class
from ..evaluation.verdicts import judge_classes
from ..refiners.sam_trial import decisions_in
from ..report.suspects import rank, suspects_csv
from ..store.run import DRAFTS, SAM, VALIDATION, Run
from .survey import Survey


def judge_run(run: Run, found: Survey) -> tuple[dict[str, Any], str]:
    """The verdict on each class, and the text of `suspects.csv`."""
    names, classes = [stage.name for stage in found.stages], found.collection.classes
    evidence = evidence_in(run, drafted=DRAFTS in names)
    validated = VALIDATION in names
    recalls = recall_by_class(run.folder(VALIDATION), found.collection) if validated else {}
    verdicts = judge_classes(evidence, classes, recalls)
    if SAM in names:
        for name, decision in zip(classes, decisions_in(run.trained(SAM)[1]), strict=True):
            verdicts.get(name, {})[SAM] = decision
    return verdicts, suspects_csv(rank(evidence, classes), classes)
