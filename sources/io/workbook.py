"""Excel workbooks. Each sheet is a table, with cells read as text as in CSV."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sources.errors import CurateError, first_line
from sources.io.header import SAMPLE_ROWS, Header, Line, MissingColumn, find_header, named_header
from sources.io.streams import version

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,9})(\.\d{0,4}[1-9])?")


class Sheet(NamedTuple):
    name: str
    source: str  # The file, and the sheet if there are several.
    lines: list[Line]  # All but the empty ones.
    header: Header

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        for line, cells in self.lines:
            if line > self.header.line:
                yield line, self.header.by_column(cells, f"{self.source}:{line}")


def sheets(path: Path, columns: Sequence[str] = (), names: Sequence[str] = ()) -> list[Sheet]:
    """Beside sheets that have the `columns`, one with none of them, such as a page of notes, has no rows."""
    grids = _grids(path, version(path))
    found, faults = [], []
    for name, lines in grids.items():
        source, sample = f"{path}[{name}]" if len(grids) > 1 else str(path), lines[:SAMPLE_ROWS]
        try:
            header = find_header(source, sample, columns, names)
        except MissingColumn as fault:
            if any(named_header(source, sample[:1], [column]) for column in columns[:1]):
                raise
            faults.append(fault)
            header = Header(lines[-1][0], [])
        found.append(Sheet(name, source, lines, header))
    if faults and len(faults) == len(found):
        raise faults[0]
    return found


def copy(found: Sequence[Sheet], target: Path, keeps: Callable[[Sheet, int], bool]) -> None:
    """The cells' values, without their formulas or formatting. `keeps` is asked of each line in turn."""
    from datetime import datetime

    import xlsxwriter

    with xlsxwriter.Workbook(target, {"constant_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # So that the same rows give the same bytes.
        for sheet in found:
            page, gone = book.add_worksheet(sheet.name), 0
            for line, cells in sheet.lines:
                if not keeps(sheet, line):
                    gone += 1
                    continue
                for column, cell in enumerate(cells):
                    if _PLAIN_NUMBER.fullmatch(cell):
                        page.write_number(line - 1 - gone, column, float(cell))
                    elif cell:
                        page.write_string(line - 1 - gone, column, cell)


@lru_cache(maxsize=1)  # A command reads a table several times, and a workbook is unpacked whole.
def _grids(path: Path, version: tuple[int, ...]) -> dict[str, list[Line]]:
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        as_text = {"header_row": None, "skip_rows": 0, "dtypes": "string"}
        frames = {name: book.load_sheet(name, **as_text).to_polars() for name in book.sheet_names}  # type: ignore
    except fastexcel.FastExcelError as error:
        raise CurateError(
            f"{path} is not a workbook, or is locked or damaged ({first_line(error)}). Save it again as XLSX or CSV."
        ) from None
    grids = {}
    for name, frame in frames.items():
        rows = ((line, [cell or "" for cell in cells]) for line, cells in enumerate(frame.iter_rows(), 1))
        if lines := [(line, cells) for line, cells in rows if "".join(cells).strip()]:
            grids[name] = lines
    return grids
