"""The two passes over a shard. Threads and Ray workers both run these."""

from typing import NamedTuple

import numpy as np

from curation.duplicates.corpus.reading import BadRow, Reading, read_block
from curation.duplicates.functions import Functions
from curation.duplicates.signing import Sketches
from curation.duplicates.sketch import sketch, stacked
from curation.duplicates.words import Texts, joined, words_of
from curation.leaks.blocks import Shard, blocks
from sources.io.line_blocks import row_spans


class Part(NamedTuple):
    file: int
    shard: Shard
    reading: Reading


class Sketched(NamedTuple):
    """By row."""

    sketches: Sketches
    lengths: np.ndarray  # In words, or 0 for a row that must stay.
    tags: np.ndarray
    groups: np.ndarray
    fault: str | None = None  # What is wrong with the row after the last.
    sound: int = 0  # Rows between the last and the faulty one.

    @property
    def rows(self) -> int:
        return len(self.lengths)


def sketch_part(part: Part, functions: Functions) -> Sketched:
    found = [Sketched(sketch(words_of([]), functions), *np.empty((3, 0), np.int64))]
    for data in blocks(part.shard, part.reading.fields):
        try:
            block = read_block(data, part.reading)
        except BadRow as bad:
            return together(found)._replace(sound=bad.args[0], fault=bad.args[1])
        lengths = np.diff(block.texts.offsets)
        lengths[lengths < part.reading.shortest] = 0
        found.append(Sketched(sketch(block.texts, functions), lengths, block.tags, block.groups))
    return together(found)


def words_of_part(task: tuple[Part, np.ndarray]) -> Texts:
    """The words of some of a part's rows, numbered from 0 and rising."""
    (part, wanted), found, passed = task, [], 0
    for data in blocks(part.shard, part.reading.fields):
        if passed > wanted[-1]:
            break
        starts, ends = row_spans(data)
        here = wanted[slice(*wanted.searchsorted([passed, passed + len(starts)]))] - passed
        lines = [data[start:end] for start, end in zip(starts[here].tolist(), ends[here].tolist(), strict=True)]
        found.append(read_block(b"".join(lines), part.reading).texts)
        passed += len(starts)
    return joined(found)


def together(parts: list[Sketched]) -> Sketched:
    lengths, tags, groups = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("lengths", "tags", "groups")
    )
    return Sketched(stacked([part.sketches for part in parts]), lengths, tags, groups)
