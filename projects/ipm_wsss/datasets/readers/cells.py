"""From the text of a table's cells to the names of tags."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ...store.classes import name_key
from ...store.images import has_image_suffix
from .lists import list_items, without_brackets
from .options import as_typed
from .tagging import CLASSES

_SEPARATORS = ";|\n"
_POSSIBLE_SEPARATORS = ("/", "+", ":", "&", " and ", "、", "\uff0c", "\uff1b", " ")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0*")  # as pandas writes a column with gaps
_SCORE = re.compile(r"-?\d*\.\d+(e-?\d+)?|.*[:=] ?(-?[\d.]+%?|true|false|yes|no)|.*\(0?\.\d+\)")
_SYNTAX = re.compile(r"""[\[{"'].*[\]}"']|\w+\(['"\[].*""", re.S)
_IF_A_NAME = f"If it is a name, list all classes in {CLASSES}."


@dataclass(frozen=True)
class Cells:
    names: dict[str, list[str]]  # by the cell's text
    separators: list[str]  # those that parted tags
    lists: set[str]  # the cells that are lists


def split_cells(
    texts: Collection[str], separator: str | None, one_row_a_tag: bool, classes: Collection[str]
) -> Cells:
    """`classes` are the keys of names that the user has listed, and that stay whole."""
    lists = {text: items for text in texts if (items := list_items(text)) is not None}
    plain = {text: without_brackets(text) for text in texts if text not in lists}
    separators = [separator, "\n"] if separator else [*_SEPARATORS]
    pattern = re.compile("|".join(r"\s" if s == " " else re.escape(s) for s in separators))
    pieces = {text: pattern.split(body) for text, body in plain.items()}
    used = [each for each in separators if any(each in body for body in plain.values())]
    if not separator:
        parted = _at_commas(pieces, bool(one_row_a_tag or used), classes)
        pieces, used = parted, used + [","] * (parted != pieces)
    names = {
        text: [_tidy(name) for name in found if name.strip()]
        for text, found in (pieces | lists).items()
    }
    return Cells(names, used, {*lists})


def doubts(
    cells: Cells,
    separator: str | None,
    one_row_a_tag: bool,
    classes: Collection[str],
    singular: bool,
) -> Iterator[tuple[str, str]]:
    """Each cell that may be meant otherwise, with the reason and the remedy.

    `singular`: the heading is `label` or the like, and not `labels`.
    """
    source = {name: text for text, names in reversed(cells.names.items()) for name in names}
    source = {name: text for name, text in source.items() if name_key(name) not in classes}
    for name, text in sorted(source.items()):
        if _SCORE.fullmatch(name.casefold()):
            yield text, f"holds the score {name!r}. Write only the tags that apply. {_IF_A_NAME}"
        elif has_image_suffix(name):
            yield text, "names a file, not a class. Name the tags' column with --tag-column."
        elif text not in cells.lists and (_SYNTAX.fullmatch(name) or _unbalanced(name)):
            advice = f"Write the names with ; between them, and give {_separated_by(';')}."
            yield text, f"is not a whole list of names: {name!r} is no tag. {advice} {_IF_A_NAME}"
    if separator:
        return
    typed = [name for name, text in source.items() if text not in cells.lists]
    tags = {name_key(name) for names in cells.names.values() for name in names}
    other_way = bool(one_row_a_tag or cells.separators or cells.lists)
    for possible in _POSSIBLE_SEPARATORS:
        whole = other_way or (singular and possible == " " and _are_phrases(typed))
        for name in _compounds(typed, tags, possible, whole):
            yield (
                source[name],
                f"may be one tag or several. Give {_separated_by(possible)} if {possible!r} "
                f"separates tags, or {_separated_by([*cells.separators, ';'][0])} if {name!r} is "
                "one name.",
            )


def _at_commas(
    pieces: dict[str, list[str]], other_way: bool, classes: Collection[str]
) -> dict[str, list[str]]:
    """A comma parts tags too, unless the table has another way and it looks like part of a name."""
    plain = {name_key(piece) for parts in pieces.values() for piece in parts if "," not in piece}

    def parted(piece: str) -> list[str]:
        parts = piece.split(",")
        if len(parts) == 1 or name_key(piece) in classes:
            return [piece]
        known = any(name_key(part) in plain or part.isdecimal() for part in parts if part.strip())
        return [piece] if other_way and ", " in piece and not known else parts

    return {text: [name for piece in pieces[text] for name in parted(piece)] for text in pieces}


def _compounds(names: list[str], tags: set[str], separator: str, other_way: bool) -> list[str]:
    """The names whose parts behave like tags: `forest river` does, and `hot dog` does not."""
    keys = {name: name_key(name) if separator.isascii() else name.casefold() for name in names}
    parts = {name: {p.strip() for p in key.split(separator)} - {""} for name, key in keys.items()}
    several = {name: own for name, own in sorted(parts.items()) if len(own) > 1}
    certain = [n for n, own in several.items() if own <= tags or all(map(str.isdecimal, own))]
    if certain or other_way:
        return certain
    if separator != " ":
        return [name for name, own in several.items() if own & tags or not separator.isascii()]
    uses = Counter(part for own in parts.values() for part in own)
    recurring = [name for name, own in several.items() if all(uses[part] > 1 for part in own)]
    if 2 * len(recurring) > len(several):
        return recurring
    # Who writes `bare_ground` or `#road` does not put spaces into names.
    joined = [name for name in several if re.search(r"[^\W_]_[^\W_]| #\D", name)]
    return [name for name in recurring if several[name] & tags] or joined


def _are_phrases(names: list[str]) -> bool:
    """In `red light` and `green car`, each word keeps its place and none is a tag by itself."""
    phrases = [name_key(name).split() for name in names]
    places = {(word, place, len(words)) for words in phrases for place, word in enumerate(words)}
    return len(places) == len({word for word, *_ in places}) and "_" not in "".join(names)


def _separated_by(separator: str) -> str:
    return as_typed("--tag-separator", separator)


def _tidy(name: str) -> str:
    whole = _WHOLE_NUMBER.fullmatch(name.strip())
    return whole[1] if whole else name.strip()


def _unbalanced(name: str) -> bool:
    return any(name.count(left) != name.count(right) for left, right in ("[]", "{}", "()"))
