"""Copy a file in its own format without some of its rows. The others are left as they are."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sources.io import csv_file, json_file, parquet_file
from sources.io.files import create, format_of, open_bytes
from sources.io.lines import read_lines


def copy_without(path: Path, target: Path, dropped: Iterator[int], columns: Sequence[str] = ()) -> int:
    """`dropped` gives row numbers, from 1 and rising. Returns how many rows `path` has."""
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
        case "json":
            pieces = _json(path, keeps_next)
        case "csv":
            pieces = _csv(path, columns, keeps_next)
        case _:
            pieces = (line for _, line in read_lines(path) if not line.strip() or keeps_next())
    with open_bytes(path) as original, create(target) as copy:
        if original.read(3) == codecs.BOM_UTF8:
            copy.write(codecs.BOM_UTF8)
        copy.writelines(pieces)
    return rows


def _json(path: Path, keeps_next: Callable[[], bool]) -> Iterator[bytes]:
    any_kept = False
    for number, row in enumerate(json_file.elements(path)):
        if number == 0 or not row.text:  # What opens the file, and what closes it.
            yield row.before
        if row.text and keeps_next():
            yield (row.before if any_kept else b"") + row.text
            any_kept = True


def _csv(path: Path, columns: Sequence[str], keeps_next: Callable[[], bool]) -> Iterator[bytes]:
    dropped = (row.lines for row in csv_file.cells(path, columns) if not keeps_next())
    gap = next(dropped, None)
    for number, line in enumerate(csv_file.split_lines(path), 1):
        if gap is None or number < gap.start:
            yield line
        elif number == gap[-1]:
            gap = next(dropped, None)


def _copy_parquet(path: Path, target: Path, keeps_next: Callable[[], bool]) -> None:
    import pyarrow.parquet as pq

    with parquet_file.open_parquet(path) as file:
        schema = file.schema_arrow
    with pq.ParquetWriter(target, schema, compression="zstd") as writer:
        for batch in parquet_file.batches(path):
            writer.write_batch(batch.filter([keeps_next() for _ in range(len(batch))]))
