"""What people call the images to train on, and those to hold out."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ...store.classes import name_key

_SPLIT = re.compile(
    r"(is|public|private)?"
    r"(train(ing|val)?|(?P<held>val(id(at(e|ion))?)?|dev|eval(uation)?|test(ing)?|h[eo]ldout))"
    r"(set|split|data(set)?|images?)?"
)


def holds_out(name: str) -> bool | None:
    """None if `name` is no split's name."""
    match = _SPLIT.fullmatch(re.sub(r"[\W\d_]", "", name_key(name)))
    return bool(match["held"]) if match else None


def is_split(name: str) -> bool:
    """`train` by itself is also a vehicle."""
    return holds_out(name) is not None and name_key(name) != "train"


def paired_splits(names: Iterable[str]) -> list[str]:
    """Those that differ only in a split's name, as `seg_train` and `seg_test` do."""
    sides: dict[tuple[str, ...], dict[bool, str]] = defaultdict(dict)
    for name in names:
        words = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", name)
        for place, word in enumerate(words):
            if (side := holds_out(word)) is not None:
                sides[(*words[:place], *words[place + 1 :])][side] = name
    return [name for pair in sides.values() if len(pair) == 2 for name in pair.values()]
