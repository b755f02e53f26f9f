"""CSV and TSV as people save them: any usual separator, title rows, empty rows, no header. Cells stay text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sources.errors import CurateError
from sources.io.header import SAMPLE_ROWS, Header, Line, find_header, named_header, usual_width
from sources.io.lines import MAX_ROW_BYTES, decode_text, read_blocks, split_lines

_SEPARATORS = ",;\t|"
_WHOLE_LINE = "\x1f"  # Stands for the separator of a file with one column, whose text may hold commas unquoted.
_SAMPLE_WIDTH = _LONG_ROW = 1 << 20
_OPENING_QUOTE = re.compile(rb'(?:^|[\t\r\n])"')


class _Dialect(NamedTuple):
    separator: str
    quoted: bool = True


class Layout(NamedTuple):
    dialect: _Dialect
    header: Header


def cells(
    path: Path, columns: Sequence[str] = (), names: Sequence[str] = ()
) -> Iterator[tuple[int, int, dict[str, str]]]:
    """Each row's first and last line, as `split_lines` counts them, and its cells by column."""
    if (found := layout(path, columns, names)) is None:
        return
    dialect, header = found
    if dialect.separator in ("\t", _WHOLE_LINE) and _has_stray_quotes(path, dialect.separator, len(header.names)):
        dialect = dialect._replace(quoted=False)
    keys, header_line = header.names, header.line
    plain_width = -1 if header.unnamed else len(keys)
    advice = f" Put quotes around each cell that holds {dialect.separator!r}."
    for first, last, row in _parse(path, map(bytes.decode, split_lines(path)), dialect):
        if first > header_line:
            is_plain = len(row) == plain_width
            by_column = dict(zip(keys, row)) if is_plain else header.by_column(row, f"{path}:{first}", advice)  # noqa: B905
            row.clear()  # So that the caller alone holds the cells.
            yield first, last, by_column


def layout(path: Path, columns: Sequence[str] = (), names: Sequence[str] = ()) -> Layout | None:
    """How the file's first lines are best read, or None if it is empty."""
    csv.field_size_limit(MAX_ROW_BYTES)
    sample = [
        decode_text(line, f"{path}:{number}")[:_SAMPLE_WIDTH]
        for number, line in enumerate(islice(split_lines(path), SAMPLE_ROWS), 1)
    ]
    if not any(line.strip(_SEPARATORS + " \r\n") for line in sample):
        if any(line.strip(_SEPARATORS.encode() + b" \r\n") for line in split_lines(path)):
            raise CurateError(f"{path}: the first {SAMPLE_ROWS} lines are empty. Delete them.")
        return None
    readings = _readings(path, sample)
    fitting = [reading for reading in readings if named_header(str(path), reading[1], names or columns)]
    fitting += [reading for reading in readings if usual_width(reading[1]) == len(names) > 1]
    dialect, rows = (fitting or readings)[0]
    header = find_header(str(path), rows, columns, names)
    widths = [len(row) for _, row in rows]
    # Sentences hold any number of commas, and some hold none. A real table has quotes before its separators.
    is_prose = 1 in widths and not any(f'"{dialect.separator}' in line for line in sample)
    is_prose &= widths.count(usual_width(rows)) < 0.8 * len(rows) or usual_width(rows) == 1
    has_one_column = len(header.names) == 1 if header.line else len(header.names) <= 1 and is_prose
    if has_one_column:
        dialect = _Dialect(_WHOLE_LINE)
    return Layout(dialect._replace(quoted=True), header)


def inert(text: str) -> str:
    """A cell to write, which a spreadsheet will show as text and not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _readings(path: Path, sample: list[str]) -> list[tuple[_Dialect, list[Line]]]:
    """The sample under each dialect, the most like a table first."""
    named = "\t" if ".tsv" in path.name.lower() else ","
    readings: list[tuple[_Dialect, list[Line]]] = []
    for dialect in [*map(_Dialect, sorted(_SEPARATORS, key=named.__ne__)), _Dialect("\t", quoted=False)]:
        rows: list[Line] = []
        with suppress(CurateError):  # The sample may end inside a cell. Real faults are met again.
            rows.extend((first, row) for first, _, row in _parse(path, sample, dialect))
        if rows and (dialect.quoted or not readings or usual_width(rows) > 1):
            readings.append((dialect, rows))
    return sorted(readings, key=lambda reading: -_regularity(reading[1]))


def _regularity(rows: list[Line]) -> float:
    """How much the rows look like a table: most have one width, of several cells."""
    width = usual_width(rows)
    count = sum(len(row) == width for _, row in rows)
    return count / len(rows) + min(width, 9) / 100 + count / 1000 if width > 1 else count / len(rows) / 2


def _has_stray_quotes(path: Path, separator: str, width: int) -> bool:
    """Whether the writer quoted nothing, so that a cell which starts with a quote would swallow the next rows."""
    if not any(_OPENING_QUOTE.search(block) for block in read_blocks(path) if b'"' in block):
        return False
    tabs: list[int] = []  # In each line of the row that is being read.

    def lines() -> Iterator[str]:
        for line in split_lines(path):
            # Tabs that only indent a line, as in a quoted cell of code, part no cells.
            tabs.append((line.lstrip(b"\t") if tabs else line).count(b"\t"))
            yield line.decode(errors="replace")

    try:
        for row in csv.reader(lines(), delimiter=separator, strict=True):
            width = width or len(row)
            if len(tabs) > 1 and min(tabs[0], tabs[-1]) >= width - 1 > 0:  # Each is a whole row by itself.
                return True
            tabs.clear()
    except csv.Error:
        return separator == _WHOLE_LINE or min(tabs[:2]) >= width - 1
    return False


def _parse(path: Path, lines: Iterable[str], dialect: _Dialect) -> Iterator[tuple[int, int, list[str]]]:
    lines, done, before = iter(lines), 0, 0
    reader = csv.reader(
        lines,
        delimiter=dialect.separator,
        strict=True,
        skipinitialspace=dialect.separator != "\t",
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
    )
    try:
        while (row := next(reader, None)) is not None:
            first, done = done + 1, before + reader.line_num
            size = len("".join(row).strip())
            if size > _LONG_ROW:  # A reader keeps four bytes for each character of its longest cell.
                before, reader = done, csv.reader(lines, reader.dialect)
            if size:
                yield first, done, row
    except UnicodeDecodeError as error:
        decode_text(error.object, f"{path}:{before + reader.line_num + 1}")
        raise
    except csv.Error as error:
        raise CurateError(
            f'{path}:{done + 1}: the row is not valid CSV ({error}). Close its quotes, and write a " in a cell as "".'
        ) from None
