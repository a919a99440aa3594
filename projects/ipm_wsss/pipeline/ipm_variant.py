"""Tells the paper's IPM from our amendment, so that no result passes for the other's."""

from collections.abc import Sequence

from .stage import Stage

PAPERS, OURS = "IPM", "IPM-CP"
NOTES = {
    PAPERS: "This run uses IPM with the paper's loss, on the tags.",
    OURS: "This run uses IPM-CP, our amendment of the paper's IPM: its branches learn the "
    "classifier's confident pixels in place of the tags.",
}


def ipm_variant(stages: Sequence[Stage]) -> str | None:
    """By the loss, which an option can change in either schedule. None without IPM."""
    for stage in stages:
        if head := stage.config.model.get("branch_head"):
            return OURS if head.get("confident") else PAPERS
    return None
