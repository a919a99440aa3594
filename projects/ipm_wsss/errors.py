"""The one error that is the user's to mend."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(Exception):
    """Wrong input. Commands print the message alone and exit with status 2."""

    @classmethod
    def listing(cls, problems: Sequence[str], limit: int = 50) -> "InputError":
        """One error for several problems, a line each."""
        rest = [f"... and {len(problems) - limit} more."] if len(problems) > limit else []
        heading = [f"{len(problems)} problems:"] if len(problems) > 1 else []
        return cls("\n".join([*heading, *problems[:limit], *rest]))


def some(items: Sequence[str], limit: int = 5) -> str:
    """The first few of `items`, for a message."""
    rest = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one."""
    choices = sorted(known)
    nearest = get_close_matches(name, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.")
