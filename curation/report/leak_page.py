"""A leak check as one offline page."""

from pathlib import Path

from curation.leaks.results import LeakReport
from curation.report.leak_summary import counted, notes, verdict
from curation.report.page import render, write_page

_ITEMS, _ROWS_EACH = 1_000, 5


def write_leak_page(report: LeakReport, target: str | Path) -> None:
    groups = report.leaks.by_item(_ITEMS, _ROWS_EACH)
    unshown = len(report.leaks) - sum(count for count, _ in groups)
    values = {"verdict": verdict(report), "notes": notes(report), "groups": groups, "unshown": unshown}
    write_page(Path(target), render("leaks.html", report=report, counted=counted, **values))
