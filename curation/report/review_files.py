"""A review as one offline page, and as a CSV for a person to fill in."""

import csv
from pathlib import Path

import msgspec

from curation.labels.results import DROP, KEY, LABEL, NEW_LABEL, Review, Suspect
from curation.report import review_words as words
from curation.report.page import render
from curation.report.text import plain
from sources.io.csv_file import inert

_COLUMNS = (
    "file", "row", "line", "id", "question", "text", "asked", LABEL, "suggested", "teacher", NEW_LABEL, DROP, "score",
    "finding", KEY,
)  # fmt: skip
_SHOWN = 500
_LONGEST_CELL = 30_000  # Excel holds 32,767 characters.


def review_page(review: Review) -> str:
    flagged = [each for each in review.suspects if each.flagged]
    outliers = [each for each in review.suspects if each.fits_no_class]
    others = [each for each in review.suspects if not each.flagged and not each.fits_no_class]
    return render(
        "review.html", review=review, words=words, flagged=flagged, outliers=outliers, others=others, shown=_SHOWN
    )


def write_corrections(review: Review, target: Path) -> None:
    rows = [_cells(suspect) for suspect in review.suspects]
    unneeded = {name for name in ("id", "line", "asked", "teacher") if not any(row[name] for row in rows)}
    unneeded |= {name for name in ("file", "question") if len({row[name] for row in rows}) <= 1}
    # The byte order mark is how Excel knows UTF-8.
    with target.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, [name for name in _COLUMNS if name not in unneeded], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def _cells(suspect: Suspect) -> dict[str, object]:
    values = msgspec.structs.asdict(suspect) | {"finding": words.finding(suspect)}
    values["suggested"] = suspect.likeliest_other if suspect.flagged else None
    return {name: _as_text(value) if isinstance(value, str) else value for name, value in values.items()}


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = plain(text[:_LONGEST_CELL].replace("\r\n", "\n"))
    return inert(text)
