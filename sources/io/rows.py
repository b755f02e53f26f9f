"""The one reader of users' files: JSONL, JSON, Parquet, CSV, TSV, workbooks and text, compressed or not."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError
from sources.io import csv_file, json_file, parquet_file, workbook
from sources.io.files import find_files
from sources.io.header import MissingColumn, spelled_as
from sources.io.lines import decode_json, read_lines, text_lines
from sources.io.memory import Data, is_path, python_rows
from sources.io.streams import format_of

SHEETS = ("csv", "xlsx")  # The formats whose columns are named by a header.


class Row(msgspec.Struct, gc=False):
    value: Any
    number: int  # The n-th record of its file, from 1.
    line: int  # Where it starts. A format that has no lines gives the number again.
    source: str  # The file, with the sheet of a workbook that has several. Empty for rows in memory.

    @property
    def where(self) -> str:
        return f"{self.source}:{self.line}" if self.source else f"row {self.number}"


def read_rows(path: Path, columns: Sequence[str] = (), names: Sequence[str] = ()) -> Iterator[Row]:
    """Each row of the file, decoded. Empty lines are not rows.

    Every row must have the `columns`. They are matched whatever their letter case, and come back as asked for.
    `names` are for the columns of a table that has no header.
    """
    source = str(path)
    match format_of(path):
        case "csv":
            return (Row(row, n, at, source) for n, (at, _, row) in enumerate(csv_file.cells(path, columns, names), 1))
        case "xlsx":
            found = ((sheet.source, *row) for sheet in workbook.sheets(path, columns, names) for row in sheet.rows())
            return (Row(row, n, at, sheet) for n, (sheet, at, row) in enumerate(found, 1))
    rows = (Row(value, n, at, source) for n, (at, value) in enumerate(_values(path, columns), 1))
    return (_with_columns(row, columns, names) for row in rows) if columns or names else rows


def named_rows(path: Path, fields: Sequence[str], names: Sequence[str] = ()) -> Iterator[Row]:
    """`fields` are columns that help to find a header. In other formats they are paths, which the caller follows."""
    if format_of(path) in SHEETS:
        return read_rows(path, fields, names)
    return read_rows(path, fields[:1] if format_of(path) == "text" else ())


def rows_of(data: Data, columns: Sequence[str] = (), names: Sequence[str] = ()) -> Iterator[Row]:
    """The rows of a path's files, or of a table or list in memory, where a text is a row of the first of `columns`."""
    if is_path(data):
        for file in find_files(data):
            yield from read_rows(file, columns, names)
        return
    for number, value in enumerate(python_rows(data), 1):
        row = {columns[0] if columns else "text": value} if isinstance(value, str | None) else value
        yield _with_columns(Row(row, number, number, ""), columns, names)


def _values(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, Any]]:
    source = str(path)
    match format_of(path):
        case "jsonl":
            return ((at, decode_json(line, source, at)) for at, line in read_lines(path) if not line.isspace() and line)
        case "json":
            return ((at, decode_json(text, source, at)) for at, text in json_file.rows(path))
        case "text":
            name = columns[0] if len(columns) == 1 else "text"
            return ((at, {name: line}) for at, line in enumerate(text_lines(path), 1) if line.strip())
        case _:
            return enumerate((row for rows in parquet_file.row_batches(path) for row in rows), 1)


def _with_columns(row: Row, columns: Sequence[str], names: Sequence[str]) -> Row:
    if names and isinstance(row.value, list | tuple) and len(row.value) == len(names):
        row.value = dict(zip(names, row.value, strict=True))
    value = row.value
    if columns and not isinstance(value, dict):
        advice = " Name its cells with --columns." if isinstance(value, list | tuple) else ""
        raise CurateError(f"{row.where}: the row is not an object, so it has no column {columns[0]!r}.{advice}")
    for name in columns:
        if name not in value:
            break
    else:
        return row
    spelled = spelled_as(value, columns)
    if missing := [name for name in columns if name not in spelled]:
        there = ", ".join(value)[:300]
        raise MissingColumn(f"{row.where}: there is no column {missing[0]!r}. The columns are: {there}.")
    wanted = {name: want for want, name in spelled.items()}
    row.value = {wanted.get(name) or name: cell for name, cell in value.items()}
    return row
