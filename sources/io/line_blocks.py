"""JSON lines a block at a time, without a Python object for each row."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from sources.io.lines import read_blocks

_NEWLINE, _SPACE = b"\n "


def row_spans(data: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Where each line that is not blank starts, and where the next line does."""
    buffer = np.frombuffer(data, np.uint8)
    ends = np.append(np.flatnonzero(buffer[:-1] == _NEWLINE) + 1, len(data))[: len(data)]
    starts = np.append(0, ends[:-1])[: len(ends)]
    is_row = buffer[starts] > _SPACE
    for line in np.flatnonzero(~is_row):
        is_row[line] = bool(data[starts[line] : ends[line]].strip())
    return starts[is_row], ends[is_row]


class KeptLines:
    """A file's bytes without the rows numbered in `dropped`, from 1 and rising. Afterwards, `rows` is their count."""

    def __init__(self, path: Path, dropped: Iterator[int]) -> None:
        self._path, self._dropped, self.rows = path, dropped, 0

    def __iter__(self) -> Iterator[bytes]:
        due = np.empty(0, np.int64)
        for data in read_blocks(self._path):
            starts, ends = row_spans(data)
            due = np.append(due, np.fromiter(islice(self._dropped, max(0, len(starts) - len(due))), np.int64))
            gone, due = np.split(due, [due.searchsorted(self.rows + len(starts), "right")])
            gone, view = gone - self.rows - 1, memoryview(data)
            self.rows += len(starts)
            gaps = zip([0, *ends[gone].tolist()], [*starts[gone].tolist(), len(data)], strict=True)
            yield b"".join([view[start:end] for start, end in gaps]) if len(gone) else data
