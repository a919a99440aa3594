"""`report.html`: the review's page as one file, read-only, with a sample of the pictures."""

from ..store.run import REPORT_FILE, SUSPECTS_FILE, Run
from .html import page_html
from .overview import overview
from .results import Results
from .sample import sample_pictures


def report_files(run: Run, suspects: str) -> dict[str, str]:
    """The page and `suspects.csv`, whose text is given, by name."""
    return {REPORT_FILE: report_html(Results(run, suspects)), SUSPECTS_FILE: suspects}


def report_html(results: Results) -> str:
    content = overview(results)
    return page_html(content["name"], dict(overview=content, pictures=sample_pictures(results)))
