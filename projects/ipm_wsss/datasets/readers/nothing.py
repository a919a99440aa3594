"""Tags that may mean "nothing here". They only ever lead to a question, never to a reading."""

import re
from collections.abc import Collection, Iterable

_NOTHING = re.compile(
    r"good|ok(ay)?|normals?|healthy|negatives?|none|nothing|empty|blank|clean|intact|free|"
    r"backgrounds?|bg|absent|un(labell?ed|tagged|annotated|classified|sorted|known|remarkable)|"
    r"gut|gesund|nichts|leer|rien|sain|vide|nada|san[oa]|正常|良品"
)
_ONLY_ALONE = re.compile(  # `control panel` and `clear glass` are things
    r"|neg|n ?a|na ?n|null|nil|void|false|pass(ed)?|fine|clear|control|nominal|flawless|others?|"
    r"misc|undefined|missing|unsure|uncertain|skip(ped)?|tbd|todo|i ?o|nein|无|なし"
)
_NOT = r"no[nt]?|without|keine?[rs]?|ohne|sans|aucune?|sin|ningun[oa]?|nessun[oa]?"
_FINDINGS = ("anomal", "crack", "damage", "defect", "disease", "finding", "infect", "label", "tumo")
_NO_NAME = re.compile(r"-1|#[A-Z/0]+[!?]")  # a stand-in for a class number, or Excel's error


def may_mean_nothing(taggings: Iterable[Collection[str]]) -> list[str]:
    """The doubtful names among the tags of all images."""
    names, in_company = set[str](), set[str]()
    for tags in taggings:
        names.update(tags)
        in_company.update(tags if len(tags) > 1 else ())
    things = (*_FINDINGS, *("".join(_words(name)) for name in names if len(name) > 2))

    def doubtful(name: str) -> bool:
        words = _words(name)
        whole = " ".join(words)
        # Part of a longer name, such as `empty bottle`, is a sign only while the tag stands alone.
        parts = [whole] if name in in_company else [whole, *words]
        negated = re.fullmatch(rf"(?:{_NOT}|un)(.+)|(.+)(?:free|less)", "".join(words))
        return bool(
            _NO_NAME.fullmatch(name)
            or (name == "0" and sum(map(str.isdecimal, names)) < 3)  # not one of several numbers
            or _ONLY_ALONE.fullmatch(whole)
            or any(_NOTHING.fullmatch(part) or re.fullmatch(_NOT, part) for part in parts)
            or (negated and _denies("".join(words), negated[1] or negated[2], things))
        )

    return sorted(filter(doubtful, names))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name).casefold())


def _denies(name: str, rest: str, things: Iterable[str]) -> bool:
    """As `nocrack` and `uncracked` do. In `notumour`, the `t` may be taken from either side."""
    starts = (rest, name.removeprefix("no"))
    return any(thing not in ("", name) and s.startswith(thing) for thing in things for s in starts)
