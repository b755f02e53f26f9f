"""Training files as shards, which any machine can read alone, and shards as blocks of JSON lines."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from curation.leaks.items import named_rows
from sources import parquet_file
from sources.errors import CurateError
from sources.files import format_of, is_compressed, open_bytes, unpacking
from sources.lines import MAX_ROW_BYTES, TOO_LONG, read_lines

BLOCK_BYTES = 1 << 20
_ENCODER = msgspec.json.Encoder(enc_hook=str)


class Shard(NamedTuple):
    path: Path
    span: range | None = None  # The bytes in which its lines start, or its Parquet row groups. None is all.


def shards(path: Path, size: int) -> list[Shard]:
    """The file in pieces of about `size` bytes, where its format lets it be read from the middle."""
    total = path.stat().st_size
    if total <= size or is_compressed(path) or format_of(path) not in ("jsonl", "parquet"):
        return [Shard(path)]
    if format_of(path) == "parquet":
        with parquet_file.open_parquet(path) as file:
            size, total = max(1, file.num_row_groups * size // total), file.num_row_groups
    return [Shard(path, range(start, min(start + size, total))) for start in range(0, total, size)]


def blocks(shard: Shard, fields: Sequence[str]) -> Iterator[tuple[bytes, float]]:
    """Whole lines, one a row, each block with the bytes of the file that it stands for (0 if that is not known)."""
    match format_of(shard.path):
        case "jsonl":
            return _lines(shard)
        case "parquet":
            return _encoded(shard.path, chain.from_iterable(parquet_file.row_batches(shard.path, shard.span)))
        case _:
            return _encoded(shard.path, (row.value for row in named_rows(shard.path, fields)))


def _lines(shard: Shard) -> Iterator[tuple[bytes, float]]:
    span = shard.span or range(1 << 62)
    try:
        with open_bytes(shard.path) as file, unpacking(shard.path, lambda: 1):
            at = span.start
            if at:
                file.seek(at - 1)
                at += len(file.readline(len(span) + 1)) - 1
            while at < span.stop and (data := file.read(min(BLOCK_BYTES, span.stop - at))):
                if not data.endswith(b"\n"):
                    last_line = data.rfind(b"\n") + 1
                    data += file.readline(MAX_ROW_BYTES)
                    if len(data) - last_line > MAX_ROW_BYTES:
                        raise CurateError(f"{shard.path}: {TOO_LONG}")
                size, data = len(data), data if at else data.removeprefix(codecs.BOM_UTF8)
                at += size
                yield data if data.endswith(b"\n") else data + b"\n", 0 if is_compressed(shard.path) else size
    except CurateError:
        for _ in read_lines(shard.path):  # The slower reader meets the same fault, and knows its line.
            pass
        raise


def _encoded(path: Path, rows: Iterable[Any]) -> Iterator[tuple[bytes, float]]:
    block = bytearray()
    for row in rows:
        start = len(block)
        _ENCODER.encode_into(row, block, -1)
        if len(block) - start > MAX_ROW_BYTES:
            raise CurateError(f"{path}: {TOO_LONG}")
        block += b"\n"
        if len(block) >= BLOCK_BYTES:
            yield bytes(block), 0
            block.clear()
    if block:
        yield bytes(block), 0
