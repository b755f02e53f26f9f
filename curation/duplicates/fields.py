"""Rows of several texts. Two questions about one long passage are alike as wholes, and yet are two rows."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from curation.duplicates.words import FIELD_END, MIXER, ROW_END, Texts, split, words_of
from sources.layouts import bare
from sources.record import Record

_TEXT = 4  # Words. A shorter field is a name, a date or the like.


def other_fields_of_records(records: Sequence[Record]) -> np.ndarray:
    """For each record, a hash of all the texts of its state but the longest. It is 0 where there is only one."""
    fields = [
        (row, text) for row, r in enumerate(records) if not isinstance(r.state, str) for text in _texts(bare(r.state))
    ]
    return _hashes(words_of(text for _, text in fields), np.array([row for row, _ in fields], np.int64), len(records))


def other_fields_of_text(text: np.ndarray, rows: int) -> np.ndarray:
    """The same for rows as the scan extracts them."""
    ends_row = text[np.flatnonzero(text >= FIELD_END)] == ROW_END
    if (ends_row[1:] | ends_row[:-1]).all():  # No row has two fields.
        return np.zeros(rows, np.int64)
    fields = split(np.where(text == FIELD_END, np.uint8(ROW_END), text), len(ends_row))
    return _hashes(fields, np.cumsum(ends_row) - ends_row, rows)


def _hashes(fields: Texts, owners: np.ndarray, rows: int) -> np.ndarray:
    lengths, found = np.diff(fields.offsets), np.zeros(rows, np.int64)
    order = np.lexsort((-lengths, owners))
    others = order[(np.diff(owners[order], prepend=-1) == 0) & (lengths[order] >= _TEXT)]
    totals = np.append(0, np.cumsum(fields.bare().astype(np.int64) * MIXER))
    np.add.at(found, owners[others], totals[fields.offsets[others + 1]] - totals[fields.offsets[others]])
    return found


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value
