"""Split text into folded, hashed words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from curation.text import folds as table
from curation.text.escapes import next_char
from curation.text.folds import Folds
from curation.text.jit import inline, kernel, signed, unsigned
from curation.text.vectors import LANES, WINDOW, between, hash_word, lowest_bit, masks_to_bytes

# Neither byte occurs in UTF-8.
FIELD_END, ROW_END = 0xFE, 0xFF
BASE = 0x9E3779B1  # A word's hash is a polynomial in this, so two hashes can be joined into one.

# What stands before a word...
FIELD, PARAGRAPH, STOP, ASKED, LINE = 1, 2, 4, 8, 16
# ...and what kind of word it is. A solo is one character of a script without spaces.
CAPITAL, NUMBER, SOLO = 32, 64, 128

_FIELD_GAP = FIELD | PARAGRAPH | STOP
POWERS = np.array([pow(BASE, length, 1 << 32) for length in range(256)], np.uint32)
# From LANES * n, the powers of BASE by which the letters of a word of n are multiplied.
_FACTORS = np.array([POWERS[n - 1 - at] if at < n else 0 for n in range(LANES + 1) for at in range(LANES)], np.uint32)
_ZERO, _NINE, _A, _Z, _CAPITAL_A, _CAPITAL_Z, _SPACE, _TILDE, _NEWLINE, _DOT, _COLON = b"09azAZ ~\n.:"
_EXCLAMATION, _QUOTE, _PERCENT, _AMPERSAND, _LESS, _QUESTION_MARK, _BACKSLASH, _BAR = b'!"%&<?\\|'
_IDEOGRAPHS_END, _TAGS = 0x40000, 0xE0000  # Of Unicode, beyond the table.
_LETTER_BITS, _KIND_BITS, _LONGEST = 31, 7, 255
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
    most = len(text) // 2 + 2 + WINDOW  # So that a window may be read from any word.
    words = Words(*(np.empty(most, kind) for kind in (np.uint32, np.uint32, np.uint8, np.uint8, np.uint32)))
    offsets = np.zeros(rows + 1, np.int64)
    count = _split(text, table.load(), words, offsets, np.empty(WINDOW, np.uint8))
    return Words(*(column[: count + 1] for column in words)), offsets


@inline
def _entry(code: int, folds: Folds) -> int:
    if code < table.TABLE_SIZE:
        return folds.entries[code]
    if code < _IDEOGRAPHS_END:
        return table.SOLO << table.KIND_SHIFT | code
    return table.INVISIBLE << table.KIND_SHIFT if _TAGS <= code < _TAGS + 0x1000 else 0


@inline
def _store(words: Words, index: int, hashed: int, letters: int, length: int, flags: int, start: int) -> None:
    place = unsigned(index)
    words.hashes[place] = hashed
    words.letters[place] = letters
    words.lengths[place] = min(length, _LONGEST)
    words.flags[place] = flags
    words.starts[place] = start


@inline
def _is(text: np.ndarray, at: int, byte: int) -> int:
    return between(text, at, byte, byte)


@inline
def _split_window(
    text: np.ndarray, at: int, flags: int, words: Words, count: int, by_byte: np.ndarray
) -> tuple[int, int, int, bool]:
    """Split the plain ASCII at the start of a window as `_split` would, but without a branch on each word's length.

    Each mask has a bit for each byte. Returns the position, flags and count after the plain text, and whether
    something that is not plain stopped it.
    """
    digit, capital = between(text, at, _ZERO, _NINE), between(text, at, _CAPITAL_A, _CAPITAL_Z)
    lower = between(text, at, _A, _Z) | digit
    letter, newlines, asks = lower | capital, _is(text, at, _NEWLINE), _is(text, at, _QUESTION_MARK)
    stops = asks | between(text, at, _EXCLAMATION, _QUOTE) | _is(text, at, _COLON) | _is(text, at, _BAR)
    stops |= _is(text, at, _DOT) & ~(lower >> 1)
    unusual = ~(between(text, at, _SPACE, _TILDE) | newlines)
    unusual |= between(text, at, _PERCENT, _AMPERSAND) | _is(text, at, _LESS) | _is(text, at, _BACKSLASH)
    too_long = letter  # The letters that end a run of more than LANES.
    for shift in (1, 2, 4, 8, 1):
        too_long &= too_long << shift
    blocked = unusual | too_long
    plain = (1 << lowest_bit(blocked | 1 << WINDOW - 2)) - 1

    # To add some of a gap's bits to all of them carries one bit out, on to the word that follows.
    gap = ~letter & plain
    stops, asks, newlines = stops & gap, asks & gap, newlines & gap
    marks = stops | newlines
    after_a_mark = (((gap + marks) ^ gap | marks) & gap) << 1 | gap & ~(gap + 1) & -signed(flags & (LINE | STOP) != 0)
    paragraphs = gap + (newlines & after_a_mark)
    masks_to_bytes(by_byte, (signed(0), paragraphs, gap + stops, gap + asks, gap + newlines, capital, digit))

    starts, ends = letter & ~(letter << 1), gap & letter << 1
    while ends:
        start, end = lowest_bit(starts), lowest_bit(ends)
        hashed, letters = hash_word(text, at + start, _FACTORS, (end - start) * LANES)
        _store(words, count, hashed, letters, end - start, flags | by_byte[unsigned(start)], at + start)
        count, flags = count + 1, 0
        starts, ends = starts & starts - 1, ends & ends - 1
    done = lowest_bit(starts | ~plain)
    return at + done, flags | by_byte[unsigned(done)] & ~(CAPITAL | NUMBER), count, blocked != 0


@inline
def _kind_of(first: int) -> int:
    return NUMBER * (first <= _NINE) | CAPITAL * ((first >= _CAPITAL_A) & (first <= _CAPITAL_Z))


@kernel
def _split(text: np.ndarray, folds: Folds, words: Words, offsets: np.ndarray, by_byte: np.ndarray) -> int:
    plain = folds.plain
    at = count = row = start = hashed = letters = length = signed(0)
    flags = signed(_FIELD_GAP)
    while at < len(text):
        if not length and text[unsigned(at)] < 0x80 and at + WINDOW + LANES < len(text):
            at, flags, count, blocked = _split_window(text, at, flags, words, count, by_byte)
            if not blocked:
                continue
        byte = text[unsigned(at)]
        char = signed(plain[byte])
        if char:
            if not length:
                start = at
                flags |= _kind_of(byte)
            while char:
                hashed = hashed * BASE + char
                letters |= 1 << (char & _LETTER_BITS)
                length += 1
                at += 1
                char = signed(plain[text[unsigned(at)]])
            byte = text[unsigned(at)]

        entry, after = signed(0), at + 1
        if byte != _SPACE and byte < FIELD_END:
            code, after = next_char(text, at, folds)
            entry = _entry(code, folds)
        kind = entry >> table.KIND_SHIFT & _KIND_BITS

        if kind == table.LETTER:
            chars = entry & (1 << table.KIND_SHIFT) - 1
            if entry & table.HAS_SHAPE:
                among_latin = plain[text[after]] or (length and plain[text[at - 1]])
                chars = chars >> table.CHAR_BITS if among_latin else chars & _CHAR
            if not length:
                start = at
                flags |= NUMBER * (chars < _CAPITAL_A) | CAPITAL * (entry & table.IS_CAPITAL > 0)
            while chars:
                hashed = hashed * BASE + (chars & _CHAR)
                letters |= 1 << (chars & _LETTER_BITS)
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
            elif kind == table.STOP and not (byte == _DOT and plain[text[after]] == text[after]):  # As in 3.5 or a.py
                flags |= STOP
        at = after
    _store(words, count, hashed, letters, length, flags, at)
    return count
