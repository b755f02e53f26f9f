"""CSV and TSV as people save them: any usual separator, title rows, empty rows. Cells stay text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from sources.errors import CurateError
from sources.io.lines import MAX_ROW_BYTES, decode_text, read_blocks

_SEPARATORS = ",;\t|"
_SAMPLE_LINES, _SAMPLE_WIDTH = 100, 1 << 20
_SENTENCE = re.compile(r"(\S+\s+){4}\S|\w\s+\w.*[.?!]$|[。？]$")


class Cells(NamedTuple):
    lines: range  # Counted as `split_lines` counts them.
    by_column: dict[str, str]


def split_lines(path: Path) -> Iterator[bytes]:
    """Lines with their endings, which in a table may be LF, CRLF or CR."""
    return chain.from_iterable(block.splitlines(keepends=True) for block in read_blocks(path))


def cells(path: Path, columns: Sequence[str]) -> Iterator[Cells]:
    csv.field_size_limit(MAX_ROW_BYTES)
    sample = [
        decode_text(line, f"{path}:{number}")[:_SAMPLE_WIDTH]
        for number, line in enumerate(islice(split_lines(path), _SAMPLE_LINES), 1)
    ]
    if not any(line.strip(_SEPARATORS + " \r\n") for line in sample):
        return
    separator, header_line, header = _find_header(path, sample, columns)
    names = _names(header, columns, f"{path}:{header_line}")
    for span, row in _parse(path, map(bytes.decode, split_lines(path)), separator):
        if span.start <= header_line:
            continue
        if len(row) > len(names):
            if any(cell.strip() for cell in row[len(names) :]):
                raise CurateError(
                    f"{path}:{span.start}: the row has {len(row)} cells, but the header on line {header_line} has "
                    f"{len(names)}. Put quotes around each cell that holds {separator!r}."
                )
        else:
            row += [""] * (len(names) - len(row))
        by_column = {name: cell for name, cell, given in zip(names, row, header, strict=False) if given or cell}
        row.clear()  # So that the caller alone holds the cells.
        yield Cells(span, by_column)


def spelled_as(names: Iterable[str], columns: Sequence[str]) -> dict[str, str]:
    """For each wanted column that is present, its name in the file. An exact match beats one in another case."""
    names = list(names)
    folded = {_fold(name): name for name in reversed(names)}
    return {want: want if want in names else folded[_fold(want)] for want in columns if _fold(want) in folded}


def _fold(name: str) -> str:
    return name.strip().casefold()


def _parse(path: Path, lines: Iterable[str], separator: str) -> Iterator[tuple[range, list[str]]]:
    lines, start = iter(lines), 1
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    try:
        while (row := next(reader, None)) is not None:
            # A reader keeps four bytes for each character of its longest cell, so none is used twice.
            end, reader = start + reader.line_num, csv.reader(lines, reader.dialect)
            if any(cell and not cell.isspace() for cell in row):
                yield range(start, end), row
            start = end
    except UnicodeDecodeError as error:
        decode_text(error.object, f"{path}:{start + reader.line_num}")
        raise
    except csv.Error as error:
        raise CurateError(
            f'{path}:{start}: the row is not valid CSV ({error}). Close its quotes, and write a " in a cell as "".'
        ) from None


def _find_header(path: Path, sample: list[str], columns: Sequence[str]) -> tuple[str, int, list[str]]:
    readings = []
    for separator in sorted(_SEPARATORS, key=lambda mark: mark != ("\t" if ".tsv" in path.name.lower() else ",")):
        rows: list[tuple[range, list[str]]] = []
        with suppress(CurateError):  # The sample may end inside a cell. Real faults are met again.
            rows.extend(_parse(path, sample, separator))
        if rows:
            readings.append((separator, rows))
    if not readings:
        list(_parse(path, sample, ","))
    readings.sort(key=lambda reading: -_regularity([len(row) for _, row in reading[1]]))
    for separator, rows in readings:
        for span, row in rows:
            if columns and len(spelled_as(row, columns)) == len(set(columns)):
                return separator, span.start, row

    separator, rows = readings[0]
    width = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    filled = [sum(bool(cell.strip()) for cell in row) for _, row in rows]
    # A title fills one cell, or fewer than half of them.
    least = min(max(2, (width + 1) // 2), max(filled)) if width > 1 else 1
    span, header = next(row for row, count in zip(rows, filled, strict=True) if count >= least)
    if columns:
        missing = next(name for name in columns if name not in spelled_as(header, columns))
        raise CurateError(
            f"{path}:{span.start}: there is no column {missing!r}. The columns are: {', '.join(header)[:300]}."
        )
    if any(_SENTENCE.search(cell.strip()) for cell in header):
        raise CurateError(
            f"{path}:{span.start}: the line looks like data, not column names. Add a header, or name the columns."
        )
    return separator, span.start, header


def _regularity(widths: list[int]) -> float:
    """How much the rows look like a table: most have one width, of several cells."""
    width, count = Counter(widths).most_common(1)[0]
    return count / len(widths) + min(width, 9) / 100 + count / 1000 if width > 1 else count / len(widths) / 2


def _names(header: list[str], columns: Sequence[str], where: str) -> list[str]:
    wanted = {name: want for want, name in spelled_as(header, columns).items()}
    names = [wanted.get(name) or name.strip() or f"column {index}" for index, name in enumerate(header, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise CurateError(f"{where}: the header names the column {name!r} {count} times. Rename all but one.")
    return names
