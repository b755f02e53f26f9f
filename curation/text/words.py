"""Split text into folded, hashed words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from curation.text import folds as table
from curation.text.escapes import next_char
from curation.text.folds import Folds
from curation.text.jit import inline, kernel

# Neither byte occurs in UTF-8.
FIELD_END, ROW_END = 0xFE, 0xFF
BASE = 0x9E3779B1  # A word's hash is a polynomial in this, so two hashes can be joined into one.

# What stands before a word...
FIELD, PARAGRAPH, STOP, ASKED, LINE = 1, 2, 4, 8, 16
# ...and what kind of word it is. A solo is one character of a script without spaces.
CAPITAL, NUMBER, SOLO = 32, 64, 128

_FIELD_GAP = FIELD | PARAGRAPH | STOP
_CHAR = (1 << table.CHAR_BITS) - 1


class Words(NamedTuple):
    """Arrays by word. One more entry follows the last word, holding where it ends and what comes after it."""

    hashes: np.ndarray
    letters: np.ndarray  # A bit for each letter present, which most typos barely change.
    lengths: np.ndarray
    flags: np.ndarray
    starts: np.ndarray  # In bytes.


def word_hashes(texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """A uint32 for each word, and offsets: text i has `hashes[offsets[i]:offsets[i + 1]]`."""
    words, offsets = split(*pack(texts))
    return words.hashes[:-1], offsets


def pack(texts: Iterable[str]) -> tuple[np.ndarray, int]:
    """The texts as one buffer of rows, and their number."""
    rows = [text.encode(errors="replace") for text in texts]
    return np.frombuffer(bytearray([ROW_END]).join([*rows, b""]), np.uint8), len(rows)


def split(text: np.ndarray, rows: int) -> tuple[Words, np.ndarray]:
    """The words of a UTF-8 buffer in which each row ends in ROW_END, and the offset of each row's first word."""
    most = len(text) // 2 + 2
    words = Words(*(np.empty(most, kind) for kind in (np.uint32, np.uint32, np.uint8, np.uint8, np.uint32)))
    offsets = np.zeros(rows + 1, np.int64)
    count = _split(text, table.load(), words, offsets)
    return Words(*(column[: count + 1] for column in words)), offsets


@inline
def _entry(code: int, folds: Folds) -> int:
    if code < table.TABLE_SIZE:
        return folds.entries[code]
    if code < 0x40000:
        return table.SOLO << table.KIND_SHIFT | code
    return table.INVISIBLE << table.KIND_SHIFT if 0xE0000 <= code < 0xE1000 else 0


@inline
def _store(words: Words, index: int, hashed: int, letters: int, length: int, flags: int, start: int) -> None:
    place = np.uint64(index)
    words.hashes[place] = hashed
    words.letters[place] = letters
    words.lengths[place] = min(length, 255)
    words.flags[place] = flags
    words.starts[place] = start


@kernel
def _split(text: np.ndarray, folds: Folds, words: Words, offsets: np.ndarray) -> int:
    plain = folds.plain
    at = count = row = start = hashed = letters = length = np.int64(0)
    flags = np.int64(_FIELD_GAP)
    while at < len(text):
        byte = text[np.uint64(at)]
        char = np.int64(plain[byte])
        if char:
            if not length:
                start = at
                flags |= NUMBER * (byte < 65) | CAPITAL * (byte >> 5 == 2)
            while char:
                hashed = hashed * BASE + char
                letters |= 1 << (char & 31)
                length += 1
                at += 1
                char = np.int64(plain[text[np.uint64(at)]])
            byte = text[np.uint64(at)]

        entry, after = np.int64(0), at + 1
        if byte != 32 and byte < FIELD_END:
            code, after = next_char(text, at, folds)
            entry = _entry(code, folds)
        kind = entry >> table.KIND_SHIFT & 7

        if kind == table.LETTER:
            chars = entry & (1 << table.KIND_SHIFT) - 1
            if entry & table.HAS_SHAPE:
                among_latin = plain[text[after]] or (length and plain[text[at - 1]])
                chars = chars >> table.CHAR_BITS if among_latin else chars & _CHAR
            if not length:
                start = at
                flags |= NUMBER * (chars < 65) | CAPITAL * (entry & table.IS_CAPITAL > 0)
            while chars:
                hashed = hashed * BASE + (chars & _CHAR)
                letters |= 1 << (chars & 31)
                length += 1
                chars >>= table.CHAR_BITS
        elif kind != table.INVISIBLE:
            if length:
                _store(words, count, hashed, letters, length, flags, start)
                count += 1
                hashed = letters = length = flags = 0
            if byte >= FIELD_END:
                flags |= _FIELD_GAP
                if byte == ROW_END:
                    row += 1
                    offsets[row] = count
            elif kind == table.SOLO:
                _store(words, count, entry & _CHAR, letters, length + 1, flags | SOLO, at)
                count += 1
                flags = 0
            elif kind == table.NEWLINE:
                flags |= LINE | (PARAGRAPH if flags & (LINE | STOP) else 0)
            elif kind == table.ASKS:
                flags |= STOP | ASKED
            elif kind == table.STOP and not (byte == 46 and plain[text[after]] == text[after]):  # As in 3.5 or a.py
                flags |= STOP
        at = after
    _store(words, count, hashed, letters, length, flags, at)
    return count
