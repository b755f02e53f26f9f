"""Exact copies of whole rows, for items too slight to be known by any one text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from curation.leaks.scan.extract import extract
from curation.text.words import FIELD_END, ROW_END, Words, split

_Fields = tuple[str, ...]


class WholeRows(NamedTuple):
    keys: np.ndarray  # Sorted.
    parts: dict[_Fields, int]


def index_rows(lines: Sequence[bytes], parts: Sequence[int]) -> WholeRows | None:
    """Each line is a row as JSON."""
    if not lines:
        return None
    read = extract(b"\n".join([*lines, b""]))
    rows = read.text.tobytes().split(bytes([ROW_END]))[: read.rows]
    known = {fields: part for row, part in reversed(list(zip(rows, parts, strict=False))) if (fields := _fields(row))}
    return WholeRows(np.unique(_keys(*split(read.text, read.rows))), known) if known else None


def find_rows(known: WholeRows, text: np.ndarray, words: Words, offsets: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each row that is a copy, whatever the order of its fields, and the part."""
    keys = _keys(words, offsets)
    rows = np.flatnonzero(known.keys.take(np.searchsorted(known.keys, keys), mode="clip") == keys).tolist()
    ends = np.r_[-1, np.flatnonzero(text == ROW_END)] if rows else ()
    for row in rows:
        if (part := known.parts.get(_fields(text[ends[row] + 1 : ends[row + 1]].tobytes()))) is not None:
            yield row, part


def _keys(words: Words, offsets: np.ndarray) -> np.ndarray:
    """The sum of each row's words."""
    return np.add.reduceat(words.hashes, offsets, dtype=np.uint32)[:-1] * (np.diff(offsets) > 0)


def _fields(row: bytes) -> _Fields:
    fields = (field.decode(errors="ignore").strip().casefold() for field in row.split(bytes([FIELD_END])))
    return tuple(sorted(filter(None, fields)))
