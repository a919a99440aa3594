"""Lists in a cell, as JSON, Python, NumPy, R and Label Studio write them."""

import ast
import json
import re
import warnings

from .flags import flag

_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|(?:c|set)?\((.*)\)|character\(0\)()", re.S)
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d*)?(?![\d.])""")
_NUMPY_TYPE = re.compile(rf"np\.\w+\(({_ITEM.pattern})\)")


def list_items(text: str) -> list[str] | None:
    """The names in a list of quoted names or of numbers. None if `text` is anything else."""
    if (body := _body(text)) is None:
        return None
    body = _NUMPY_TYPE.sub(r"\1", body)
    try:
        # Item by item, since Python would join NumPy's ['dog' 'cat'] into one name.
        if not _ITEM.sub("", body).replace(",", "").strip():
            items = _ITEM.findall(body)
            return [str(_literal(item)) if item[0] in "'\"" else item for item in items]
        content = _literal(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    if not isinstance(content, dict):
        return None
    if isinstance(choices := content.get("choices"), list) and len(content) == 1:
        return list_items(json.dumps(choices))
    flags = {str(name): flag(str(value)) for name, value in content.items()}
    return None if None in flags.values() else [name for name in flags if flags[name]]


def without_brackets(text: str) -> str:
    """`[dog, sofa]` is plain text within its brackets."""
    body = _body(text)
    return text if body is None or text[-1] == ")" or re.search(r"""[][{}"':]""", body) else body


def _body(text: str) -> str | None:
    match = _BRACKETED.fullmatch(text)
    return match and next(group for group in match.groups() if group is not None)


def _literal(text: str) -> object:
    if text.lstrip("{ \n").startswith('"'):
        return json.loads(text)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about unknown escapes
        return ast.literal_eval(text)
