"""Which images an export holds, and which of them it sets apart for validation."""

from dataclasses import dataclass

from ..errors import InputError


@dataclass(frozen=True)
class Selection:
    val: float | None = None  # None: the run's own share, or else the usual one
    skip_suspects: bool = False
    min_confidence: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= (self.min_confidence or 0) <= 1:
            raise InputError(f"--min-confidence must be from 0 to 1, not {self.min_confidence:g}.")

    @property
    def leaves_out(self) -> bool:
        return self.skip_suspects or self.min_confidence is not None
