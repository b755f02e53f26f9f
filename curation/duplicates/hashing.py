"""Hashes of word runs, and sets of them that compiled code can use."""

import numpy as np

from curation.duplicates.words import FLAG_BITS, MIXER
from curation.text.jit import inline, signed, unsigned

SHINGLE = 3  # Rows are compared by their runs of this many words. A shorter row is one run.


def table_size(entries: int) -> int:
    """A power of two that so many entries fill at most half of."""
    return 1 << (2 * int(entries) + 8).bit_length()


@inline
def extended(hashed: int, word: int) -> int:
    """The hash of a run, with one more word. That of no words is 0."""
    return (hashed + (signed(word) >> FLAG_BITS) + 1) * MIXER


@inline
def run_hash(words: np.ndarray, start: int, end: int) -> int:
    hashed = signed(0)
    for at in range(start, end):
        hashed = extended(hashed, words[unsigned(at)])
    return hashed


@inline
def shingle_count(words: int) -> int:
    return max(words - SHINGLE + 1, min(words, 1))


@inline
def shingle(words: np.ndarray, at: int, end: int) -> int:
    if at + SHINGLE > end:
        return run_hash(words, at, end)
    return extended(extended(extended(0, words[unsigned(at)]), words[unsigned(at + 1)]), words[unsigned(at + 2)])


@inline
def is_stock(stock: np.ndarray, at: int, end: int) -> bool:
    """Whether the shingle that starts here lies in stock text. An empty `stock` means that there is none."""
    return len(stock) > 0 and at + SHINGLE <= end and stock[at] and stock[at + 1] and stock[at + 2]


@inline
def slot_of(keys: np.ndarray, size: int, key: int) -> int:
    """Where `key` is among the first `size` of `keys`, or else the empty slot for it. 0 is empty."""
    slot = key * MIXER >> 32 & size - 1
    while keys[unsigned(slot)] != 0 and keys[unsigned(slot)] != key:
        slot = slot + 1 & size - 1
    return slot


@inline
def emptied(keys: np.ndarray, entries: int) -> int:
    """Clear as much of `keys` as that many entries need, and give its size."""
    size = signed(8)
    while size < 2 * entries + 1:
        size *= 2
    for slot in range(size):
        keys[slot] = 0
    return size
