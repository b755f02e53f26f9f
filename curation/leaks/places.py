"""The line and the user's id of each leaking row, which the scan does not keep."""

from pathlib import Path
from typing import Any

from curation.leaks.results import LeakReport
from sources.errors import CurateError
from sources.formats.examples import id_column
from sources.formats.table import as_label
from sources.io.header import spelled_as

_SMALL_FILE = 8 << 20  # Reading a larger file again would take longer than the scan did.


def find_places(report: LeakReport, column: str | None) -> None:
    """Read the leaking files again: the small ones, or all if the user named an id column."""
    for number, file in enumerate(report.files):
        wanted = set(report.leaks.rows_in(number).tolist()) if column or _is_small(file.file) else set()
        for row in report.read(file.file) if wanted else ():
            if row.number in wanted:
                report.leaks.places[file.file, row.number] = row.line, _id(row.value, column, row.where)
                wanted.remove(row.number)
                if not wanted:
                    break


def _is_small(file: str) -> bool:
    return Path(file).stat().st_size <= _SMALL_FILE


def _id(row: Any, column: str | None, where: str) -> str | None:
    if not isinstance(row, dict):
        return None
    cells = row | row["_meta"] if isinstance(row.get("_meta"), dict) else row
    name = spelled_as(cells, [column]).get(column) if column else id_column(list(cells))
    if column and not name:
        raise CurateError(f"{where}: there is no column {column!r}. Check --id-column.")
    return as_label(cells[name])[:200] or None if name else None
