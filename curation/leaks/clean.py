"""Copies of the checked files without the rows that leak, and a list of what went."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec

from curation.leaks.results import Leak, LeakReport
from sources.errors import CurateError
from sources.io import json_file
from sources.io.files import REMOVED, format_of
from sources.io.margins import Margin
from sources.io.subset import copy_without, places_of_copies
from sources.progress import Progress


def write_clean(report: LeakReport, folder: Path, outside: Sequence[tuple[Leak, Margin]], progress: Progress) -> None:
    """The copies keep their names, and their places below the folder that holds them all.

    `outside` has the findings that are in no row, each with the text that it is in.
    """
    outside = [(leak, margin) for leak, margin in outside if leak in report.leaks.added]
    for leak, margin in outside:
        if not margin.is_title:
            raise CurateError(
                f"{margin.source}:{margin.line}: the item {leak.item} is in the header or in a note, which a copy "
                "needs. Take it out, or if that line is a row, name the columns with --columns."
            )
    places = places_of_copies(file.file for file in report.files)
    for number, (place, count) in enumerate(zip(places, report.files, strict=True)):
        progress("Writing clean copies", number, len(places))
        path, target = Path(count.file), folder / place
        if count.rows == count.leaking_rows == 1 and _is_many_rows(path):
            raise CurateError(
                f"{count.file} holds all its rows on one line, so all would go. Rename it to end in .json."
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        rows = map(int, report.leaks.rows_in(number))
        titles = [margin for leak, margin in outside if leak.file == count.file]
        if copy_without(path, target, rows, report.fields, report.columns, titles) != count.rows:
            raise CurateError(f"{count.file} changed while it was being checked. Run the check again.")
    with (folder / REMOVED).open("xb") as removed:
        for leaks in report.leaks.batches(passages=False):
            removed.write(msgspec.json.Encoder().encode_lines(leaks))
    progress("Writing clean copies", len(places), len(places))


def _is_many_rows(path: Path) -> bool:
    """As pandas writes a file named .jsonl when it is not told `lines=True`."""
    return format_of(path) == "jsonl" and len(list(islice(json_file.rows(path), 2))) > 1
