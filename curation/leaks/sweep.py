"""Scan every file on an engine, and add the results up in the order of the data."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from threading import Semaphore
from typing import NamedTuple, NoReturn

import numpy as np

from curation.engines import Engine
from curation.engines.local import LocalEngine
from curation.leaks.blocks import Shard, blocks, shards
from curation.leaks.items import no_such_field
from curation.leaks.results import FileCount
from curation.leaks.scan.block import Fault, Scanned, scan_block
from curation.leaks.scan.extract import NO_FIELD
from curation.leaks.scan.matches import Index
from curation.leaks.wrapped import Piece, pieces, scan_piece
from sources.errors import CurateError
from sources.io.files import format_of, is_compressed
from sources.io.lines import BLOCK_BYTES, decode_json
from sources.progress import Progress

SHARD_BYTES = range(4 << 20, 256 << 20)
_SHARDS = 256
_LARGE_BLOCK = 2 * BLOCK_BYTES

Scans = Iterator[tuple[int, float, Scanned]]  # A file's number, the bytes of it that were read, and what was found.


class Swept(NamedTuple):
    total: Scanned
    files: list[FileCount]
    runs_seen: np.ndarray


def sweep(
    paths: Sequence[Path],
    index: Index,
    fields: Sequence[str],
    engine: Engine,
    progress: Progress,
    names: Sequence[str] = (),
) -> Swept:
    """`names` are for the columns of tables that have no header."""
    swept = Swept(Scanned(), [FileCount(str(path), 0, 0) for path in paths], np.zeros(len(index.weights), bool))
    ends = np.cumsum([0, *(path.stat().st_size for path in paths)]).tolist()
    lines, done = [0] * len(paths), 0.0
    # How much a compressed file holds is not known until its end.
    total = None if len(paths) == 1 and (is_compressed(paths[0]) or format_of(paths[0]) == "parquet") else ends[-1]
    progress("Scanning", 0, total)
    for file, size, result in _scans(paths, index, fields, names, engine):
        count = swept.files[file]
        count.rows += result.rows
        count.rows_without_text += result.textless
        lines[file] += result.lines
        if result.fault:
            where = f":{lines[file] + 1}" if format_of(paths[file]) == "jsonl" else f", row {count.rows + 1}"
            _explain(result.fault, f"{paths[file]}{where}", fields)
        swept.total.add(result)
        swept.runs_seen[result.runs] = True
        done = min(max(done, ends[file]) + size, ends[file + 1] - 1)
        progress("Scanning", done, total)
    progress("Scanning", ends[-1], ends[-1])
    return swept


def _scans(paths: Sequence[Path], index: Index, fields: Sequence[str], names: Sequence[str], engine: Engine) -> Scans:
    spread = _by_block if isinstance(engine, LocalEngine) else _by_shard
    for is_text, files in groupby(enumerate(paths), key=lambda file: format_of(file[1]) == "text"):
        group = dict(files)
        yield from _by_piece(group, index, fields, engine) if is_text else spread(group, index, fields, names, engine)


def _by_piece(paths: dict[int, Path], index: Index, fields: Sequence[str], engine: Engine) -> Scans:
    """Plain text has no fields, so all of it is read whichever are named."""
    tasks = ((file, piece) for file, path in paths.items() for piece in pieces(path))
    for file, size, result in engine.map(_scan_piece, tasks, index, ordered=True):
        result.fields_seen = set(fields)
        yield file, size, result


def _scan_piece(task: tuple[int, Piece], index: Index) -> tuple[int, float, Scanned]:
    file, piece = task
    return file, sum(map(len, piece.lines)), scan_piece(piece, index)


def _by_block(
    paths: dict[int, Path], index: Index, fields: Sequence[str], names: Sequence[str], engine: Engine
) -> Scans:
    """This thread reads and the others scan, so that even one compressed file keeps every core busy."""
    finished = Semaphore(0)

    def read() -> Iterator[tuple[int, bytes]]:
        for file, path in paths.items():
            for data in blocks(Shard(path, None, names), fields):
                yield file, data
                if len(data) > _LARGE_BLOCK:  # A huge row's words take several times its size, so read no further.
                    finished.acquire()

    def scan(task: tuple[int, bytes]) -> tuple[int, float, Scanned]:
        file, data = task
        try:
            return file, len(data), scan_block(data, index, fields)
        finally:
            if len(data) > _LARGE_BLOCK:
                finished.release()

    return engine.map(scan, read(), ordered=True)


def _by_shard(
    paths: dict[int, Path], index: Index, fields: Sequence[str], names: Sequence[str], engine: Engine
) -> Scans:
    """Each worker reads its own shards, so the data never passes through this machine."""
    total = sum(path.stat().st_size for path in paths.values())
    size = int(np.clip(total // _SHARDS, SHARD_BYTES.start, SHARD_BYTES.stop))
    split = {file: shards(path.absolute(), size, names) for file, path in paths.items()}
    tasks = [(file, shard, len(parts)) for file, parts in split.items() for shard in parts]
    results = engine.map(scan_shard, (shard for _, shard, _ in tasks), index, fields, ordered=True)
    for (file, shard, count), result in zip(tasks, results, strict=True):
        yield file, shard.path.stat().st_size / count, result


def scan_shard(shard: Shard, index: Index, fields: Sequence[str]) -> Scanned:
    total, seen = Scanned(), np.zeros(len(index.weights), bool)
    for data in blocks(shard, fields):
        result = scan_block(data, index, fields)
        total.add(result)
        seen[result.runs] = True
        if total.fault:
            break
    total.runs = np.flatnonzero(seen).astype(np.int32)
    return total


def _explain(fault: Fault, where: str, fields: Sequence[str]) -> NoReturn:
    row = decode_json(fault.line, where)
    if fault.kind == NO_FIELD:
        raise CurateError(f"{where}: {no_such_field(row, fields, '--text-field')}")
    raise CurateError(f"{where}: the line is not valid JSON. Mend or remove it.")
