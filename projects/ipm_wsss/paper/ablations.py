"""The rows of Table 4: the paper's, those of our amendment, and other readings of the paper."""

from typing import Any, NamedTuple

from ..engine.config import lookup
from ..pipeline.choices import Choices
from ..pipeline.plan import plan

_IPM_SETTINGS = (
    *("model.neck", "model.branch_head", "optim_wrapper.optimizer"),
    *("train_cfg.epochs", "train_dataloader.batch_size"),
)
_DIVERSITY = "model.branch_head.loss_div.loss_weight"
_STEPS_ON_VOC = 4 * (10_582 // 16)


class Ablation(NamedTuple):
    schedule: str  # whose IPM it trains. The classifier, crops and scales stay the table's own
    changes: dict[str, Any]


def ipm_settings(choices: Choices) -> dict[str, Any]:
    """The options that give another schedule's `ipm` stage the branches and training of this."""
    config = plan(choices, {"ipm"})[-1].config.to_dict()
    values = {key: lookup(config, key) for key in _IPM_SETTINGS}
    return {k: dict(v, _delete_=True) if isinstance(v, dict) else v for k, v in values.items()}


def _reading(fuse_at: int | None, passed_on: bool = False, squared: bool = True) -> Ablation:
    changes = {"model.neck.fuse_at": fuse_at, "model.neck.passed_on": passed_on}
    return Ablation("paper", {**changes, "model.branch_head.loss_div.squared": squared})


ABLATIONS: dict[str, Ablation | None] = {
    "classical": None,
    "one-branch": Ablation("paper", {"model.neck.branches": 1}),
    "two-branches": Ablation("paper", {_DIVERSITY: 0}),
    "full": Ablation("paper", {}),
    "cp-one-branch": Ablation("short", {"model.neck.branches": 1}),
    "cp-two-branches": Ablation("short", {_DIVERSITY: 0}),
    "cp-full": Ablation("short", {}),
}
# Only run where they are named.
ON_REQUEST: dict[str, Ablation | None] = {
    "no-noise": Ablation("paper", {"model.neck.noise": False}),
    "long": Ablation("paper", {"train_cfg.max_iters": _STEPS_ON_VOC}),
    "as-printed": _reading(None, squared=False),
    "pooled": _reading(None),
    "stride-8": _reading(1),
    "stride-4": _reading(0),
    "passed-on": _reading(1, passed_on=True),
    "cp-no-noise": Ablation("short", {"model.neck.noise": False}),
    "cp-strong-div": Ablation("short", {_DIVERSITY: 0.1}),
}
