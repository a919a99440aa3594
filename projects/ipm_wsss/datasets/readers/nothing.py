"""Tags that may mean "nothing here". They lead to a question or a note, never to a reading."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

_NOTHING = re.compile(
    r"good|ok(ay)?|normals?|healthy|negatives?|none|nothing|intact|"
    r"backgrounds?|bg|absent|un(labell?ed|tagged|annotated|classified|sorted|known|remarkable)|"
    r"gut|gesund|nichts|leer|rien|sain|vide|nada|san[oa]|正常|良品"
)
_STATE = re.compile(r"empty|blank|clean|free")  # before a noun, these describe a thing
_REST = re.compile(r"others?|misc")  # beside several classes, usually further objects
_ONLY_ALONE = re.compile(  # `control panel` and `clear glass` are things
    r"|neg|n ?a|na ?n|null|nil|void|false|pass(ed)?|fine|clear|control|nominal|flawless|"
    r"undefined|missing|unsure|uncertain|skip(ped)?|tbd|todo|i ?o|nein|无|なし"
)
_NOT = r"no[nt]?|without|keine?[rs]?|ohne|sans|aucune?|sin|ningun[oa]?|nessun[oa]?"
_FINDINGS = ("anomal", "crack", "damage", "defect", "disease", "finding", "infect", "label", "tumo")
_NO_NAME = re.compile(r"-1|#[A-Z/0]+[!?]")  # a stand-in for a class number, or Excel's error


def may_mean_nothing(taggings: Iterable[Collection[str]], faintly: bool = False) -> list[str]:
    """The doubtful names among the tags of all images. `faintly` adds the likely objects."""
    names, in_company = set[str](), set[str]()
    for tags in taggings:
        names.update(tags)
        in_company.update(tags if len(tags) > 1 else ())
    things = (*_FINDINGS, *("".join(_words(name)) for name in names if len(name) > 2))

    endings = Counter(tuple(words[n:]) for words in map(_words, names) for n in range(len(words)))

    def denies(word: str, rest: list[str]) -> bool:
        """`No DR` denies something, while `no parking sign` and `free kick` are something."""
        # As `without face mask` beside `with face mask`, or `clean road` beside `wet road`.
        contrasted = endings[tuple(rest)] > 1 and word != "free"
        if re.fullmatch(_NOT, word):
            finding = any(each.startswith(_FINDINGS) for each in rest)
            return faintly or contrasted or finding or len(rest) < 2
        return bool(_STATE.fullmatch(word)) and (faintly or contrasted or not rest)

    def doubtful(name: str) -> bool:
        words = _words(name)
        whole = " ".join(words)
        # Part of a longer name is a sign only while the tag stands alone.
        parts = [whole] if name in in_company else words
        negated = re.fullmatch(rf"(?:{_NOT}|un)(.+)|(.+)(?:free|less)", "".join(words))
        return bool(
            _NO_NAME.fullmatch(name)
            or (name == "0" and sum(map(str.isdecimal, names)) < 3)  # not one of several numbers
            or _ONLY_ALONE.fullmatch(whole)
            or (_REST.fullmatch(whole) and (faintly or len(names) < 3))
            or any(_NOTHING.fullmatch(p) or denies(p, parts[n + 1 :]) for n, p in enumerate(parts))
            or (negated and _negates("".join(words), negated[1] or negated[2], things))
        )

    return sorted(filter(doubtful, names))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name).casefold())


def _negates(name: str, rest: str, things: Iterable[str]) -> bool:
    """As `nocrack` and `uncracked` do. In `notumour`, the `t` may be taken from either side."""
    starts = (rest, name.removeprefix("no"))
    return any(thing not in ("", name) and s.startswith(thing) for thing in things for s in starts)
