"""What people call the images to train on, and those to hold out."""

import re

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
