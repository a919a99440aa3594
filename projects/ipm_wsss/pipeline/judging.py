"""What a finished run thinks of its own results."""

from typing import Any

from ..evaluation.confidence import evidence_in
from ..evaluation.held_out import recall_by_class
from ..evaluation.verdicts import judge_classes
from ..lessons.second_opinion import relearnt_in
from ..lessons.suggestions import worth_correcting
from ..refiners.sam_trial import decisions_in
from ..report.results import file_name
from ..report.suspects import rank, suspects_csv
from ..store.run import DRAFTS, LESSONS, SAM, VALIDATION, Run
from .survey import Survey


def judge_run(run: Run, found: Survey) -> tuple[dict[str, Any], str]:
    """What `metrics.json` says about that, and the text of `suspects.csv`."""
    names, classes = [stage.name for stage in found.stages], found.collection.classes
    relearnt = relearnt_in(run.trained(LESSONS)[1]) if LESSONS in names else {}
    evidence = evidence_in(run, DRAFTS in names, relearnt)
    validated = VALIDATION in names
    recalls = recall_by_class(run.folder(VALIDATION), found.collection) if validated else {}
    verdicts = judge_classes(evidence, classes, recalls, relearnt)
    if SAM in names:
        for name, decision in zip(classes, decisions_in(run.trained(SAM)[1]), strict=True):
            verdicts.get(name, {})[SAM] = decision
    first = worth_correcting(evidence, found.corrections.digests) if DRAFTS in names else []
    judged = dict(classes=verdicts, correct_first=[*map(file_name, first)])
    return judged, suspects_csv(rank(evidence, classes), classes)
