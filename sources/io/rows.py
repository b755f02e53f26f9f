"""The one reader of users' files: JSONL, JSON, Parquet, CSV and TSV, compressed or not."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sources.errors import CurateError
from sources.io import csv_file, json_file, parquet_file
from sources.io.files import find_files, format_of
from sources.io.lines import decode_json, read_lines
from sources.io.memory import Data, is_path, python_rows


class Row(NamedTuple):
    value: Any
    number: int  # The n-th record of its file, from 1.
    where: str  # "file:line", or in Parquet "file:row".


def read_rows(path: Path, columns: Sequence[str] = ()) -> Iterator[Row]:
    """Each row of the file, decoded. Empty lines are not rows.

    Every row must have the `columns`. They are matched whatever their letter case, and come back as asked for.
    """
    for number, (line, value) in enumerate(_values(path, columns), 1):
        where = f"{path}:{line}"
        yield Row(_with_columns(value, columns, where) if columns else value, number, where)


def rows_of(data: Data, columns: Sequence[str] = ()) -> Iterator[Row]:
    """The rows of a path's files, or of a table or list in memory, where a text is a row of the first of `columns`."""
    if is_path(data):
        for file in find_files(data):
            yield from read_rows(file, columns)
        return
    for number, value in enumerate(python_rows(data), 1):
        where = f"row {number}"
        row = {columns[0] if columns else "text": value} if isinstance(value, str | None) else value
        yield Row(_with_columns(row, columns, where) if columns else row, number, where)


def _values(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, Any]]:
    match format_of(path):
        case "jsonl":
            return ((at, decode_json(line, f"{path}:{at}")) for at, line in read_lines(path) if line.strip())
        case "json":
            return ((at, decode_json(text, f"{path}:{at}")) for at, _, text in json_file.elements(path) if text)
        case "csv":
            return ((row.lines.start, row.by_column) for row in csv_file.cells(path, columns))
        case _:
            return enumerate((row for rows in parquet_file.row_batches(path) for row in rows), 1)


def _with_columns(value: Any, columns: Sequence[str], where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise CurateError(f"{where}: the row is not an object, so it has no column {columns[0]!r}.")
    if all(name in value for name in columns):
        return value
    spelled = csv_file.spelled_as(value, columns)
    if missing := [name for name in columns if name not in spelled]:
        raise CurateError(f"{where}: there is no column {missing[0]!r}. The columns are: {', '.join(value)[:300]}.")
    wanted = {name: want for want, name in spelled.items()}
    return {wanted.get(name) or name: cell for name, cell in value.items()}
