"""Texts as hashed words, for comparing rows with each other.

The leak scan folds away whatever could disguise a copy. Here a false match deletes a row, so all that can change a
meaning stays: accents and vowel marks, signs, operators and emoji. Case, spacing and punctuation go.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from curation.engines.local import in_pieces
from curation.text.jit import inline, kernel, signed, unsigned

FIELD_END, ROW_END = 0xFE, 0xFF  # As the scan's extraction writes them. Neither byte occurs in UTF-8.
OPENS_CLAUSE, IS_WORD = 1, 2  # The low bits of a word's hash. A number or an operator is no word.
FLAG_BITS = 2
MIXER = 0x2545F4914F6CDD1D

# The first four need no look at their neighbours, and are made of bits so that the loop over them has no branch.
_GAP, _DIGIT, _LETTER, _STOP = 0, 1, 3, 4
_MARK, _INVISIBLE, _ALONE, _OPERATOR, _SIGN, _WIDE = range(5, 11)
_IN_WORD = 1
_TABLE_SIZE, _IDEOGRAPHS, _HANGUL = 0x10000, range(0x3400, 0xA000), range(0xAC00, 0xD7A4)
_UNSPACED = ("CJK ", "HIRAGANA", "KATAKANA", "THAI", "LAO ", "KHMER", "MYANMAR", "TIBETAN")
_SPACE, _NEWLINE, _QUOTED, _ZERO, _NINE = b" \n>09"
_HASH_SHIFT, _MASK = 32 + FLAG_BITS, (1 << 64) - 1


class Texts(NamedTuple):
    words: np.ndarray  # uint32
    offsets: np.ndarray  # Text i has `words[offsets[i] : offsets[i + 1]]`.

    @property
    def rows(self) -> int:
        return len(self.offsets) - 1

    def between(self, start: int, end: int) -> "Texts":
        """A view of some rows. Their words stay where they are."""
        return Texts(self.words, self.offsets[start : end + 1])

    def bare(self) -> np.ndarray:
        """The words without what tells of the punctuation between them."""
        return self.words >> FLAG_BITS

    def take(self, rows: np.ndarray) -> "Texts":
        offsets = np.concatenate([[0], np.cumsum(self.offsets[rows + 1] - self.offsets[rows])])
        taken = Texts(np.empty(offsets[-1], np.uint32), offsets)
        in_pieces(
            lambda start, end: _copy(self, rows[start:end].astype(np.int64), taken.between(start, end)), len(rows)
        )
        return taken


class _Table(NamedTuple):
    """By code point. A character turns a word's hash h into `h * times + plus`, as its decomposed form would."""

    byte_kinds: np.ndarray
    kinds: np.ndarray
    times: np.ndarray
    plus: np.ndarray


def words_of(texts: Iterable[str]) -> Texts:
    rows = [text.encode(errors="replace") for text in texts]
    return split(np.frombuffer(bytearray([ROW_END]).join([*rows, b""]), np.uint8), len(rows))


def split(text: np.ndarray, rows: int) -> Texts:
    """The words of a UTF-8 buffer in which each row ends in ROW_END."""
    found = Texts(np.empty(len(text) + 1, np.uint32), np.zeros(rows + 1, np.int64))
    _split(text, _table(), found)
    return Texts(found.words[: found.offsets[-1]].copy(), found.offsets)


def joined(parts: Sequence[Texts]) -> Texts:
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Texts(np.concatenate([np.empty(0, np.uint32), *(part.words for part in parts)]), np.cumsum(lengths))


@cache
def _table() -> _Table:
    kinds = np.full(_TABLE_SIZE, _ALONE, np.uint8)
    times, plus = np.ones(_TABLE_SIZE, np.int64), np.arange(_TABLE_SIZE) * MIXER
    codes = list(chain(range(_IDEOGRAPHS.start), range(_IDEOGRAPHS.stop, _HANGUL.stop), range(0xF900, _TABLE_SIZE)))
    entries = np.array([_entry(chr(code)) for code in codes], np.uint64).view(np.int64)
    kinds[codes], times[codes], plus[codes] = entries.T
    byte_kinds = np.concatenate([kinds[:0x80], np.full(0x80, _WIDE, np.uint8)])
    return _Table(byte_kinds, kinds, times, plus)


def _entry(char: str) -> tuple[int, int, int]:
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold()).replace("−", "-")
    times, plus = 1, 0
    for each in folded:
        if unicodedata.category(each)[0] == "M":
            # Added, so that the order of two marks on a letter does not matter.
            plus += ord(each) * MIXER << _HASH_SHIFT
        else:
            times, plus = times * MIXER, (plus + ord(each)) * MIXER
    return _kind(char, folded[0]), times & _MASK, plus & _MASK


def _kind(char: str, first: str) -> int:
    category = unicodedata.category(first)
    if category == "Cf" or char in "'’ʼ" or "\ufe00" <= char <= "\ufe0f":
        return _INVISIBLE
    if category[0] == "L":
        return _ALONE if unicodedata.name(first, "").startswith(_UNSPACED) else _LETTER
    if first in "+=<>%":
        return _OPERATOR
    if first in "-*/":
        return _SIGN
    if first in ".,:;!?\n。、।؟،":
        return _STOP
    if category[0] == "S" and first not in "|~^`":
        return _ALONE
    return {"N": _DIGIT, "M": _MARK}.get(category[0], _GAP)


@inline
def _word(hashed: int, flags: int) -> int:
    return hashed >> _HASH_SHIFT << FLAG_BITS | flags


@inline
def _decoded(text: np.ndarray, at: int) -> tuple[int, int]:
    """The code point that starts here, and where the next does."""
    code = signed(text[at])
    if code < 0x80:
        return code, at + 1
    size = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0xFF >> size + 1
    for following in range(at + 1, at + size):
        code = code << 6 | text[following] & 0x3F
    return code, at + size


@inline
def _counts(kind: int, text: np.ndarray, at: int, after: int, start: int) -> bool:
    """Whether a symbol is arithmetic. Else it is a hyphen, a bullet, or the mark of a quoted line."""
    if kind == _SIGN:
        return _ZERO <= text[after + (text[after] == _SPACE)] <= _NINE
    before = at - 1 - (at > start and text[at - 1] == _SPACE)
    return text[at] != _QUOTED or (before >= start and text[before] != _NEWLINE and text[before] != _QUOTED)


@kernel
def _split(text: np.ndarray, table: _Table, found: Texts) -> None:
    words, offsets = found
    at = start = count = row = hashed = inside = lettered = signed(0)
    opens = signed(OPENS_CLAUSE)
    while at < len(text):
        byte = text[unsigned(at)]
        kind = signed(table.byte_kinds[byte])
        if kind <= _STOP:
            words[unsigned(count)] = _word(hashed, opens | lettered)
            goes_on = kind & _IN_WORD
            ends = inside & ~goes_on
            count += ends
            opens = opens & ~ends | kind >> 2
            hashed = (hashed + (byte | 32)) * MIXER & -goes_on
            lettered = (lettered | kind) & IS_WORD & -goes_on
            inside, at = goes_on, at + 1
            continue

        code, after = (signed(_NEWLINE), at + 1) if byte >= FIELD_END else _decoded(text, at)
        kind, times, plus = signed(_ALONE), signed(1), code * MIXER
        if code < _TABLE_SIZE:
            kind, times, plus = signed(table.kinds[code]), table.times[code], table.plus[code]
        if kind == _MARK and not inside and count > offsets[row]:
            words[count - 1] += _word(plus, 0)
        elif kind in (_DIGIT, _LETTER, _MARK):
            hashed, inside = hashed * times + plus, signed(1)
            lettered |= IS_WORD * (kind == _LETTER)
        elif kind != _INVISIBLE:
            if inside:
                words[count] = _word(hashed, opens | lettered)
                count += 1
                opens = hashed = inside = lettered = signed(0)
            if kind == _STOP:
                opens = signed(OPENS_CLAUSE)
            elif kind == _ALONE or (kind != _GAP and _counts(kind, text, at, after, start)):
                words[count] = _word(plus, opens | IS_WORD * (kind == _ALONE))
                count, opens = count + 1, signed(0)
        if byte == ROW_END:
            if count == offsets[row]:  # Punctuation alone is one word, or "?" would be the same as "!".
                for each in range(start, at):
                    hashed = (hashed + text[each]) * MIXER if _SPACE < text[each] < FIELD_END else hashed
                words[count] = _word(hashed, OPENS_CLAUSE)
                count, hashed = count + (hashed != 0), signed(0)
            row, start = row + 1, after
            offsets[row] = count
        at = after


@kernel
def _copy(texts: Texts, rows: np.ndarray, taken: Texts) -> None:
    for place in range(len(rows)):
        start, to = texts.offsets[rows[place]], taken.offsets[place]
        for step in range(taken.offsets[place + 1] - to):
            taken.words[unsigned(to + step)] = texts.words[unsigned(start + step)]
