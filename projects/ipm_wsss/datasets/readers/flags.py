"""Cells that say "present" or "absent"."""

import re
import unicodedata
from collections.abc import Collection

_ZEROS = r"([.,]0*)?(e\+0+)?"
_TICKS = "✓✔☑✅"
# With the words that Excel writes for TRUE and FALSE in other languages.
_YES = re.compile(
    rf"\+?1{_ZEROS}|t(rue)?|y(es)?|x|present|pos(itive)?|[{_TICKS}]\ufe0f?|"
    r"ja|oui|s[ií]|wahr|vrai|verdadero|vero",
    re.I,
)
_MINUS_ONE = re.compile(rf"[-\u2212]1{_ZEROS}", re.I)
_NO = re.compile(
    rf"|0{_ZEROS}|f(alse)?|no?|-|absent|neg(ative)?|[✗✘☐❌]|nein|non|falsch|faux|falso", re.I
)


def flag(text: str) -> bool | None:
    """None if `text` says neither."""
    text = unicodedata.normalize("NFKC", text)
    if _YES.fullmatch(text):
        return True
    return False if _NO.fullmatch(text) or _MINUS_ONE.fullmatch(text) else None


def unclear_flags(texts: Collection[str]) -> dict[str, str]:
    """What is wrong with each of a table's flags that cannot be read beside the others."""
    has_zero = any(flag(text) is False and not _MINUS_ONE.fullmatch(text) for text in texts)
    has_tick = any(text[0] in _TICKS for text in texts if text)
    unclear = {}
    for text in texts:
        if flag(text) is None:
            unclear[text] = "is neither 0 nor 1"
        elif has_zero and _MINUS_ONE.fullmatch(text):
            unclear[text] = 'may mean "uncertain", since other cells are 0 or empty'
        elif has_tick and text in ("x", "X"):
            unclear[text] = 'may mean "absent", since other cells are ticked'
    return unclear
