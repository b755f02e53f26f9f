"""Code as tokens, by one rule for every language.

A token is a name, a number or one mark. Its shape says only which, so renaming changes no shape.
"""

from typing import NamedTuple

import numpy as np

from curation.text.jit import helper, inline, kernel, signed, unsigned
from curation.text.vectors import WINDOW, between, count_bits, lowest_bit
from curation.text.words import FIELD_END, ROW_END

SHAPE_BITS = 4
# A seed ends in one of the last shapes, which prose seldom has.
END, NAME, NUMERAL, _OTHER_MARK, QUOTE, FIRST_ANCHOR = 0, 1, 2, 3, 4, 13
_MARKS = (b"\"'`", b",", b".", b":;", b")", b"]}", b"+-", b"*/%", b"<>", b"=", b"(", b"[{")
_MAY_BE_SKIPPED = 1 << SHAPE_BITS
_NEWLINE, _SPACE, _HASH, _SLASH, _STAR, _QUOTE, _APOSTROPHE, _BACKSLASH, _COLON, _SEMICOLON = b"\n #/*\"'\\:;"
_ZERO, _NINE, _A, _Z, _CAPITAL_A, _CAPITAL_Z, _UNDERSCORE, _N, _T, _R, _OPEN, _CLOSE = b"09azAZ_ntr{}"
_NOT_ASCII = 0x80
_EQUALS, _PARENTHESIS, _CLOSING, _BRACKET = b"=()["
_SIGNS_OF_CODE = 3  # A field with fewer calls, subscripts, assignments and blocks is not read.
_LONGEST_COMMENT, _LONGEST_INDENT = 4_000, 40


def _shape(byte: int) -> int:
    if byte >= FIELD_END:
        return END
    if byte >= _NOT_ASCII or chr(byte).isalnum() or byte == _UNDERSCORE:
        return NUMERAL if _ZERO <= byte <= _NINE else NAME
    shape = next((shape for shape, marks in enumerate(_MARKS, QUOTE) if byte in marks), _OTHER_MARK)
    return shape | _MAY_BE_SKIPPED * (byte in b"#/\"'\\")


_SHAPES = np.array([_shape(byte) for byte in range(256)], np.uint8)


class Tokens(NamedTuple):
    """The first two go by token. The first token is an END, and so is the last of each field."""

    shapes: np.ndarray
    starts: np.ndarray  # In bytes.
    text: np.ndarray


def tokenize(text: np.ndarray) -> Tokens:
    """`text` ends as a row does. Comments and docstrings are left out."""
    padded = np.concatenate([text, np.full(2 * WINDOW, _SPACE, np.uint8)])
    shapes, starts = np.empty(len(padded), np.uint8), np.empty(len(text) + 1, np.uint32)
    shapes[0] = starts[0] = END
    count = _tokenize(padded, len(text), shapes, starts)
    return Tokens(shapes[:count], starts[:count], padded)


@helper
def _skipped(text: np.ndarray, at: int) -> int:
    """Past the comment, docstring or escape that starts here, if one does."""
    byte, second = text[at], text[at + 1]
    if byte == _BACKSLASH:
        return at + 1 + ((second == _N) | (second == _T) | (second == _R))
    is_docstring = (byte == second == text[at + 2]) & ((byte == _QUOTE) | (byte == _APOSTROPHE))
    is_block = (byte == _SLASH) & (second == _STAR)
    if not (is_docstring | is_block | (byte == _HASH) | (byte == second == _SLASH)):
        return at
    back = at - 1
    while (
        back > 0 and at - back < _LONGEST_INDENT and text[back] <= _SPACE and (is_docstring or text[back] != _NEWLINE)
    ):
        back -= 1
    before = text[back] if back >= 0 else _NEWLINE
    opens_line = (before <= _SPACE) | (before >= FIELD_END)
    if is_docstring | is_block:
        if is_docstring and before != _COLON:  # Otherwise it is a string, which may hold the code that is sought.
            return at
        for end in range(at + 3, at + _LONGEST_COMMENT):
            if text[end] >= FIELD_END:
                break
            if text[end] == byte and text[end - 1] == second and (is_block or (end > at + 4 and text[end - 2] == byte)):
                return end + 1
        return at
    word_end = at + 3
    while is_in_a_name(text[word_end]):
        word_end += 1
    # After a name, // divides, unless two words follow it.
    reads_as_prose = (text[at + 2] == text[word_end] == _SPACE) and is_in_a_name(text[word_end + 1])
    follows_code = at - back > 2 or (before == _SEMICOLON) | (before == _OPEN) | (before == _CLOSE)
    if not (opens_line or follows_code or (at - back > 1 and (byte == _HASH or reads_as_prose))):
        return at
    while text[at] != _NEWLINE and text[at] < FIELD_END and not (text[at] == _BACKSLASH and text[at + 1] == _N):
        at += 1
    return at


@inline
def is_in_a_name(byte: int) -> bool:
    return NAME <= _SHAPES[byte] <= NUMERAL


@inline
def _names(text: np.ndarray, at: int) -> int:
    name = between(text, at, _A, _Z) | between(text, at, _CAPITAL_A, _CAPITAL_Z) | between(text, at, _ZERO, _NINE)
    return name | between(text, at, _UNDERSCORE, _UNDERSCORE) | between(text, at, _NOT_ASCII, FIELD_END - 1)


@inline
def _survey_field(text: np.ndarray, at: int) -> tuple[int, int]:
    """Where the field ends, and how many signs of code it has."""
    count = 0
    while True:
        opens = between(text, at + 1, _PARENTHESIS, _PARENTHESIS) | between(text, at + 1, _BRACKET, _BRACKET)
        signs = _names(text, at) & opens | between(text, at, _EQUALS, _EQUALS)
        signs |= between(text, at, _CLOSING, _CLOSING) & between(text, at + 1, _CLOSING, _CLOSING)
        signs |= between(text, at, _OPEN, _OPEN) & between(text, at + 1, 0, _SPACE)
        ends = between(text, at, FIELD_END, ROW_END)
        count += count_bits(signs & (ends - 1) & ~ends)
        if ends:
            return at + lowest_bit(ends), count
        at += WINDOW


@kernel
def _tokenize(text: np.ndarray, size: int, shapes: np.ndarray, starts: np.ndarray) -> int:
    at, count = signed(0), signed(1)
    while at < size:
        field_end, signs = _survey_field(text, at)
        within_a_name = signed(0)
        while at < field_end and signs >= _SIGNS_OF_CODE:
            name = _names(text, at)
            firsts = ~(name & (name << 1 | within_a_name) | between(text, at, 0, _SPACE))
            firsts &= -1 if field_end - at >= WINDOW else (1 << field_end - at) - 1
            following, within_a_name = at + WINDOW, name >> WINDOW - 1 & 1
            while firsts:
                start, firsts = at + lowest_bit(firsts), firsts & firsts - 1
                shape = _SHAPES[text[unsigned(start)]]
                end = _skipped(text, start) if shape >= _MAY_BE_SKIPPED else start
                if end > start:
                    following, within_a_name = end, 0
                    break
                shapes[unsigned(count)], starts[unsigned(count)] = shape & _MAY_BE_SKIPPED - 1, start
                count += 1
            at = following
        shapes[unsigned(count)], starts[unsigned(count)] = END, field_end
        at, count = field_end + 1, count + 1
    return count
