"""The text of a file that is in none of its rows: titles, the header, and notes around a JSON file's list."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sources.io import csv_file, json_file, workbook
from sources.io.json_shapes import TEXT_KEYS
from sources.io.lines import split_lines
from sources.io.streams import format_of

_ASKS = re.compile(rf'"({"|".join(sorted(TEXT_KEYS))})"\s*:\s*"', re.IGNORECASE)


class Margin(NamedTuple):
    source: str
    line: int
    text: str
    is_title: bool  # A copy can do without it.
    may_be_row: bool = False


def margins(path: Path, columns: Sequence[str] = (), names: Sequence[str] = ()) -> list[Margin]:
    match format_of(path):
        case "csv" if found := csv_file.layout(path, columns, names):
            header = found.header
            lines = enumerate(map(bytes.decode, islice(split_lines(path), max(0, header.line - 1))), 1)
            titles = [Margin(str(path), at, line, True, header.doubtful) for at, line in lines if line.strip()]
            return titles + [Margin(str(path), header.line, "\n".join(header.names), False, header.doubtful)] * bool(
                header.line
            )
        case "xlsx":
            return [
                Margin(source, at, "\n".join(cells), at < header.line or not header.names, header.doubtful)
                for _, source, rows, header in workbook.sheets(path, columns, names)
                for at, cells in rows
                if at <= header.line
            ]
        case "json":
            return [Margin(str(path), at, text, False, bool(_ASKS.search(text))) for at, text in json_file.notes(path)]
    return []
