"""Stock text: a passage, such as a footer or a preamble, that stands beside many different texts.

Being common is not enough, or a text with many near-copies would be stock and all of them would stay.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from curation.duplicates.hashing import emptied, run_hash, slot_of, table_size
from curation.duplicates.words import FLAG_BITS, IS_WORD, Texts
from curation.engines.local import in_pieces
from curation.text.jit import helper, kernel, signed

PASSAGE = 8  # Words. Shorter runs are common by the nature of language.
STOCK_ROWS = 4  # A passage is stock from this many rows on.
_MOST_COMPARED = 6  # Earlier rows that one row is compared with.
_STRETCH_GAP = 3  # New words this close together are one stretch.
_PHRASE = 1.75  # New words to a stretch. Typos and replaced words come one at a time; another text comes in phrases.


class _Tallies(NamedTuple):
    """By slot: a passage, the last row that held it, how many did, and how each stood to the one before."""

    passages: np.ndarray
    last: np.ndarray
    holders: np.ndarray
    different: np.ndarray
    alike: np.ndarray


def find_stock(texts: Texts, tags: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The hashes of the stock passages among these rows, no two of which have the same words and tag."""
    lengths = texts.offsets[rows + 1] - texts.offsets[rows]
    size = table_size(lengths.sum())
    tallies = _Tallies(np.zeros(size, np.int64), *np.zeros((4, size), np.int32))
    scratch = np.empty(table_size(lengths.max(initial=0)), np.int64)
    _tally(texts, tags, rows.astype(np.int64), tallies, scratch, np.empty((_MOST_COMPARED, 2), np.int64))
    return tallies.passages[(tallies.different >= STOCK_ROWS - 2) & (2 * tallies.different >= tallies.alike)]


def stock_words(texts: Texts, passages: Iterable[np.ndarray]) -> np.ndarray:
    """For each word, whether it lies in one of the passages. Empty if there are none."""
    distinct = np.unique(np.concatenate([np.empty(0, np.int64), *passages]))
    covered = np.zeros(len(texts.words) if len(distinct) else 0, bool)
    if len(distinct):
        table = np.zeros(4 * table_size(len(distinct)), np.int64)  # Sparse, since nearly every look is in vain.
        _enter(distinct, table)
        in_pieces(lambda start, end: _cover(texts.between(start, end), table, covered), texts.rows)
    return covered


@helper
def _new_words(texts: Texts, row: int, other: int, scratch: np.ndarray) -> tuple[int, int]:
    """How many words of `row` are nowhere in `other`, and in how many stretches they stand."""
    words, offsets = texts
    size = emptied(scratch, offsets[other + 1] - offsets[other])
    for at in range(offsets[other], offsets[other + 1]):
        key = signed(words[at] >> FLAG_BITS) + 1
        scratch[slot_of(scratch, size, key)] = key
    new = stretches = signed(0)
    latest = offsets[row] - _STRETCH_GAP - 1
    for at in range(offsets[row], offsets[row + 1]):
        if words[at] & IS_WORD and not scratch[slot_of(scratch, size, signed(words[at] >> FLAG_BITS) + 1)]:
            new, stretches, latest = new + 1, stretches + (at - latest > _STRETCH_GAP), at
    return new, stretches


@kernel
def _tally(
    texts: Texts, tags: np.ndarray, rows: np.ndarray, tallies: _Tallies, scratch: np.ndarray, compared: np.ndarray
) -> None:
    for row in rows:
        known = signed(0)
        for at in range(texts.offsets[row], texts.offsets[row + 1] - PASSAGE + 1):
            passage = run_hash(texts.words, at, at + PASSAGE)
            slot = slot_of(tallies.passages, len(tallies.passages), passage)
            earlier, holders = signed(tallies.last[slot]), tallies.holders[slot]
            if holders and earlier == row:
                continue
            tallies.passages[slot], tallies.last[slot], tallies.holders[slot] = passage, row, holders + 1
            if holders < 2:  # Most passages go no further, so comparing starts at the third holder.
                continue
            place = signed(0)
            while place < known and compared[place, 0] != earlier:
                place += 1
            if place == len(compared):
                continue
            if place == known:
                ours, theirs = _new_words(texts, row, earlier, scratch), _new_words(texts, earlier, row, scratch)
                in_phrases = ours[0] + theirs[0] >= _PHRASE * max(1, ours[1] + theirs[1])
                compared[place, 0], compared[place, 1] = earlier, in_phrases or tags[row] != tags[earlier]
                known += 1
            tallies.different[slot] += compared[place, 1]
            tallies.alike[slot] += 1 - compared[place, 1]


@kernel
def _enter(passages: np.ndarray, table: np.ndarray) -> None:
    for passage in passages:
        table[slot_of(table, len(table), passage)] = passage


@kernel
def _cover(texts: Texts, table: np.ndarray, covered: np.ndarray) -> None:
    for row in range(len(texts.offsets) - 1):
        for at in range(texts.offsets[row], texts.offsets[row + 1] - PASSAGE + 1):
            if table[slot_of(table, len(table), run_hash(texts.words, at, at + PASSAGE))]:
                for word in range(at, at + PASSAGE):
                    covered[word] = True
