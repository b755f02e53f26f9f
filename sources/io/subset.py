"""Copy a file in its own format without some of its rows. The others are left as they are."""

import codecs
import hashlib
import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from sources.io import csv_file, json_file, parquet_file, workbook
from sources.io.encoding import from_utf8
from sources.io.line_blocks import KeptLines
from sources.io.lines import split_lines
from sources.io.margins import Margin
from sources.io.streams import create, encoding, format_of, is_compressed, open_text

_AHEAD = 3


def places_of_copies(files: Iterable[Path | str]) -> list[Path]:
    """Copies keep their names, and their places below the folder that holds them all."""
    paths = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100 (A link keeps its own name.)
    root = os.path.commonpath([path.parent for path in paths])
    return [path.relative_to(root) for path in paths]


def copy_without(
    path: Path,
    target: Path,
    dropped: Iterator[int],
    columns: Sequence[str] = (),
    names: Sequence[str] = (),
    titles: Collection[Margin] = (),
    hashed: dict[Path, str] | None = None,
) -> int:
    """`dropped` gives row numbers, from 1 and rising. Any `titles` go too. Returns how many rows `path` has.

    `columns` and `names` are those with which the rows were read, since they decide which line is the header.
    `hashed` gets the SHA-256 of the copy, where that can be had along the way.
    """
    gone = {(title.source, title.line) for title in titles}
    if format_of(path) == "jsonl":
        kept, digest = KeptLines(path, dropped), hashlib.sha256()
        with create(target) as copy:
            copy.writelines(_ahead(_digested(_encoded(path, kept), digest.update)))
        if hashed is not None and not is_compressed(target):
            hashed[target] = digest.hexdigest()
        return kept.rows
    rows, due = 0, next(dropped, None)

    def keeps_next() -> bool:
        nonlocal rows, due
        rows += 1
        if rows != due:
            return True
        due = next(dropped, None)
        return False

    match format_of(path):
        case "parquet":
            _copy_parquet(path, target, keeps_next)
            return rows
        case "xlsx":
            workbook.copy(
                workbook.sheets(path, columns, names),
                target,
                lambda sheet, line: keeps_next() if line > sheet.header.line else (sheet.source, line) not in gone,
            )
            return rows
        case "json":
            pieces = json_file.kept_pieces(path, keeps_next)
        case "csv":
            spans = ((first, last) for first, last, _ in csv_file.cells(path, columns, names) if not keeps_next())
            pieces = _lines_outside(path, chain(sorted((line, line) for _, line in gone), spans))
        case _:
            pieces = (line for line in split_lines(path) if not line.decode().strip() or keeps_next())
    with create(target) as copy:
        copy.writelines(_encoded(path, pieces))
    return rows


def _encoded(path: Path, pieces: Iterable[bytes]) -> Iterable[bytes]:
    """In the encoding of `path`, with its byte-order mark."""
    with open_text(path) as original:
        mark = [codecs.BOM_UTF8] * (original.read(3) == codecs.BOM_UTF8)
    return from_utf8(chain(mark, pieces), encoding(path))


def _digested(pieces: Iterable[bytes], update: Callable[[bytes], None]) -> Iterator[bytes]:
    for piece in pieces:
        update(piece)
        yield piece


def _ahead(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Another thread makes the next pieces while one is written."""
    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, pieces, None) for _ in range(_AHEAD))
        while (piece := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, pieces, None))
            yield piece


def _lines_outside(path: Path, spans: Iterator[tuple[int, int]]) -> Iterator[bytes]:
    span = next(spans, None)
    for number, line in enumerate(split_lines(path), 1):
        if span is None or number < span[0]:
            yield line
        elif number == span[1]:
            span = next(spans, None)


def _copy_parquet(path: Path, target: Path, keeps_next: Callable[[], bool]) -> None:
    import pyarrow.parquet as pq

    with parquet_file.open_parquet(path) as file:
        schema = file.schema_arrow
    with pq.ParquetWriter(target, schema, compression="zstd") as writer:
        for batch in parquet_file.batches(path):
            writer.write_batch(batch.filter([keeps_next() for _ in range(len(batch))]))
