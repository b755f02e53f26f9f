"""Training files as shards, which any machine can read alone, and shards as blocks of JSON lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from sources.errors import CurateError
from sources.io import json_file, parquet_file
from sources.io.encoding import UTF8
from sources.io.lines import BLOCK_BYTES, MAX_ROW_BYTES, TOO_LONG, read_blocks
from sources.io.rows import named_rows
from sources.io.streams import encoding, format_of, is_compressed

_encode = msgspec.json.Encoder(enc_hook=str).encode


class Shard(NamedTuple):
    path: Path
    span: range | None = None  # The bytes in which its lines start, or its Parquet row groups. None is all.
    names: Sequence[str] = ()  # For the columns of a table that has no header.


def shards(path: Path, size: int, names: Sequence[str] = ()) -> list[Shard]:
    """The file in pieces of about `size` bytes, where its format lets it be read from the middle."""
    total = path.stat().st_size
    can_seek = format_of(path) == "parquet" or (format_of(path) == "jsonl" and encoding(path) == UTF8)
    if total <= size or is_compressed(path) or not can_seek:
        return [Shard(path, None, names)]
    if format_of(path) == "parquet":
        with parquet_file.open_parquet(path) as file:
            size, total = max(1, file.num_row_groups * size // total), file.num_row_groups
    return [Shard(path, range(start, min(start + size, total))) for start in range(0, total, size)]


def blocks(shard: Shard, fields: Sequence[str]) -> Iterator[bytes]:
    """Whole lines, one a row."""
    path = shard.path
    match format_of(path):
        case "jsonl":
            return (data if data.endswith(b"\n") else data + b"\n" for data in read_blocks(path, shard.span))
        case "json":
            return _joined(path, (text.replace(b"\n", b" ") for _, text in json_file.rows(path)))
        case "parquet":
            return _joined(path, map(_encode_once, chain.from_iterable(parquet_file.row_batches(path, shard.span))))
        case _:
            rows = (row.value for row in named_rows(path, fields, shard.names))
            return _joined(path, map(_encode_once, rows if fields else _without_wordy_names(rows)))


def _without_wordy_names(rows: Iterable[dict[str, str]]) -> Iterator[Any]:
    """A header that reads as text is no part of each row below it."""
    names, is_wordy = {}.keys(), False  # type: ignore[var-annotated]
    for row in rows:
        if row.keys() != names:
            names = dict.fromkeys(row).keys()
            is_wordy = any(name.count(" ") > 1 or not name.isascii() for name in names)
        yield list(row.values()) if is_wordy else row


def _encode_once(row: dict[str, Any]) -> bytes:
    line = _encode(row)
    row.clear()  # As Python strings, a huge row may take five times its size, and its readers still refer to it.
    return line


def _joined(path: Path, lines: Iterable[bytes]) -> Iterator[bytes]:
    held, size = [], 0
    for line in lines:
        if len(line) > MAX_ROW_BYTES:
            raise CurateError(f"{path}: {TOO_LONG}")
        held.append(line)
        size += len(line)
        if size >= BLOCK_BYTES:
            block, held, size, line = b"\n".join([*held, b""]), [], 0, b""  # A huge line is not held twice.
            yield block
    yield b"\n".join([*held, b""])
