"""Which of a sheet's first rows names its columns, if any does. CSV and workbooks share this."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from sources.errors import CurateError

SAMPLE_ROWS = 100
USUAL_NAMES = frozenset(
    "id idx index uid text texts label labels question answer prompt response completion input output instruction "  # noqa: SIM905
    "sentence premise hypothesis context passage content body title subject category class target query problem "
    "solution choices options name date message comment review tweet summary description source state intent".split()
)
_SENTENCE = re.compile(r"(\S+\s+){4}\S|\w\s+\w.*[.?!]$|[。？]$|^[^\x00-\u0dff]{12}")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")

Line = tuple[int, list[str]]  # A row's line number and its cells.


class MissingColumn(CurateError):
    """A table lacks a column that was asked for."""


@dataclass(frozen=True)
class Header:
    line: int  # 0 if the first row is data.
    names: list[str]  # Empty if nothing names the columns, and then a row may have any width.
    unnamed: frozenset[str] = frozenset()  # Names made up for blank header cells. They are left out of rows when empty.
    doubtful: bool = False  # The header, or a line above it, might be data.

    def by_column(self, cells: list[str], where: str, advice: str = "") -> dict[str, str]:
        if not self.names:
            return {_numbered(number): cell for number, cell in enumerate(cells, 1)}
        if any(cell.strip() for cell in cells[len(self.names) :]):
            names = f"the header on line {self.line} has" if self.line else "--columns names"
            raise CurateError(f"{where}: the row has {len(cells)} cells, but {names} {len(self.names)}.{advice}")
        padded = zip(self.names, [*cells, *[""] * (len(self.names) - len(cells))], strict=False)
        return {name: cell for name, cell in padded if cell or name not in self.unnamed}


def named_header(source: str, rows: Sequence[Line], columns: Sequence[str]) -> Header | None:
    """The first row that has all the `columns`."""
    for line, cells in rows:
        if columns and len(spelled_as(cells, columns)) == len(set(columns)):
            return _header(source, line, cells, columns)
    return None


def find_header(source: str, rows: Sequence[Line], columns: Sequence[str], names: Sequence[str]) -> Header:
    """`columns` must be there, in any letter case. `names` are for the columns of a file that has no header."""
    if found := named_header(source, rows, names):
        line, cells = next(row for row in rows if row[0] == found.line)
    elif names:
        line, cells = rows[0][0] if _counts_up(rows[0][1]) else 0, list(names)
    elif found := named_header(source, rows, columns):
        return found
    else:
        line, cells, doubtful = _guess(rows)
        if not columns:
            return _header(source, line, cells, (), doubtful) if line else Header(0, [])
        cells = cells if line else [_numbered(number) for number in range(1, usual_width(rows) + 1)]
    if missing := [name for name in columns if name not in spelled_as(cells, columns)]:
        there = f"The columns are: {', '.join(cells)[:300]}."
        if not line and not names:
            there = "The first line looks like data. Add a header, or name the columns with --columns."
        raise MissingColumn(f"{source}:{line or rows[0][0]}: there is no column {missing[0]!r}. {there}")
    return _header(source, line, cells, columns)


def spelled_as(names: Iterable[str], columns: Sequence[str]) -> dict[str, str]:
    """For each wanted column that is present, its name in the file. An exact match beats one in another case."""
    names = list(names)
    folded = {_fold(name): name for name in reversed(names)}
    return {want: want if want in names else folded[_fold(want)] for want in columns if _fold(want) in folded}


def usual_width(rows: Sequence[Line]) -> int:
    return Counter(len(cells) for _, cells in rows).most_common(1)[0][0]


def is_usual_name(name: str) -> bool:
    return _fold(name) in USUAL_NAMES


def _guess(rows: Sequence[Line]) -> tuple[int, list[str], bool]:
    """The header's line (0 for none) and cells, and whether that is in doubt."""
    width, filled = usual_width(rows), [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    # A title fills one cell, or fewer than half of them.
    least = min(max(2, (width + 1) // 2), max(filled)) if width > 1 else 1
    first_full = next(number for number, count in enumerate(filled) if count >= least)
    verdicts = [_verdict(cells, rows[number + 1 :]) for number, (_, cells) in enumerate(rows[: first_full + 1])]
    # Names such as `text` mark the header even where it fills few cells, as above a column with notes beside it.
    chosen = max((number for number, verdict in enumerate(verdicts) if verdict == "known"), default=first_full)
    if verdicts[chosen] == "data":
        return 0, [], False
    is_doubtful = verdicts[chosen] == "unsure" or (verdicts[chosen] != "known" and "data" in verdicts)
    return *rows[chosen], is_doubtful or any(_SENTENCE.search(cell[:500].strip()) for cell in rows[chosen][1])


def _verdict(row: list[str], below: Sequence[Line]) -> Literal["known", "names", "unsure", "data"]:
    if _counts_up(row):
        return "known"
    others = [cells for _, cells in below if list(map(_fold, cells)) != list(map(_fold, row))]
    cells = {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}
    like_data = {
        place
        for place, cell in cells.items()
        if _SENTENCE.search(cell[:500])
        or _NUMBER.fullmatch(cell)
        or any(o[place : place + 1] == [cell] for o in others)
    }
    known = sum(is_usual_name(cell) for place, cell in cells.items() if place not in like_data)
    if known or like_data:
        return "known" if known >= len(like_data) else "data"
    words = [re.findall(r"[^\W\d_]+", cell) for cell in cells.values()]
    is_plain = all(len(each) <= 2 for each in words) or any(
        0 < len(each) <= 3 and is_usual_name(each[-1]) for each in words
    )
    return "names" if is_plain else "unsure"


def _counts_up(row: list[str]) -> bool:
    """As pandas names the columns that nobody named."""
    cells = row[1:] if row[0] == "" else row
    return cells == [str(number) for number in range(len(cells))]


def _header(source: str, line: int, cells: list[str], columns: Sequence[str], doubtful: bool = False) -> Header:
    wanted = {name: want for want, name in spelled_as(cells, columns).items()}
    names = [wanted.get(cell) or cell.strip() or _numbered(number) for number, cell in enumerate(cells, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise CurateError(f"{source}:{line}: the header names the column {name!r} {count} times. Rename all but one.")
    return Header(line, names, frozenset(name for name, cell in zip(names, cells, strict=True) if not cell), doubtful)


def _numbered(number: int) -> str:
    return f"column {number}"


def _fold(name: str) -> str:
    return name.strip().casefold()
