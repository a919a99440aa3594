"""The front end as one HTML file, which loads no script or style from anywhere."""

import base64
import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..store.files import digest


def page_html(title: str, content: dict[str, Any], served_by: str | None = None) -> str:
    """The page starts from `report.js`, or from `review.js` in the package `served_by`."""
    packages = ["ipm_wsss.report", *filter(None, [served_by])]
    # An import map lets the scripts stay modules without a build step, also when opened as a file.
    scripts = {
        name: data_url("text/javascript;charset=utf-8", f"{code}//# sourceURL={name}".encode())
        for name, code in _sources(packages, ".js").items()
    }
    templates = Environment(
        loader=PackageLoader(packages[0], "web"), autoescape=True, undefined=StrictUndefined
    )
    text = json.dumps(content, separators=(",", ":")).replace("<", r"\u003c")
    return templates.get_template("page.html").render(
        title=title,
        nonce=digest(text.encode()),  # no name within the content can know this
        origin="'self'" if served_by else "",
        styles="\n".join(_sources(packages, ".css").values()),
        imports=dict(imports=scripts),
        entry="review.js" if served_by else "report.js",
        content=text,
    )


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _sources(packages: Sequence[str], suffix: str) -> dict[str, str]:
    return {
        file.name: file.read_text(encoding="utf-8")
        for package in packages
        for file in sorted((files(package) / "web").iterdir(), key=lambda file: file.name)
        if file.name.endswith(suffix)
    }
