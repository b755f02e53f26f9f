"""The text in a block of JSON lines, in one compiled pass that also checks that each line is JSON and UTF-8.

Decoding rows in Python would hold the GIL, and take longer than the scan itself.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curation.text.escapes import unicode_escape
from curation.text.jit import helper, inline, kernel, signed, unsigned
from curation.text.vectors import WINDOW, between, copy_window, lowest_bit
from curation.text.words import FIELD_END, ROW_END
from sources.io.lines import MAX_DEPTH

SOUND, BROKEN, NO_FIELD = range(3)

_QUOTE, _BACKSLASH, _COMMA, _COLON, _DOT, _MINUS, _PLUS, _ZERO, _NINE, _E, _N, _U = b'"\\,:.-+09enu'
_SPACE, _TAB, _RETURN, _NEWLINE, _LAST_ASCII = b" \t\r\n\x7f"
_OBJECT, _ARRAY = b"{["
_TO_CLOSER = 2  # From either opening bracket to its closing one.
_LOWER_CASE = 0x20  # The bit that makes an ASCII letter small.
_ESCAPED = np.frombuffer(
    bytes(dict(zip(b'"\\/bfnrt', b'"\\/  \n\r\t', strict=True)).get(byte, 0) for byte in range(256)), np.uint8
)
_ORDINARY = np.array([_SPACE <= byte <= _LAST_ASCII and byte not in b'"\\' for byte in range(256)])
_LITERAL_BYTES = 12  # Each is padded with spaces to this.
_LITERALS = np.frombuffer(
    b"".join(word.ljust(_LITERAL_BYTES) for word in b"true false null NaN Infinity -Infinity".split()), np.uint8
)
_HASH_BASE, _HASH_MASK = 131, (1 << 48) - 1
_BRACKET, _PATH, _KEPT = range(3)  # What the stack holds for each open container.
_HAS_TEXT, _HAS_FIELD = 1, 2  # What a row turned out to have.


def _path_hash(path: str) -> int:
    hashed = 0
    for byte in b"." + path.encode():
        hashed = (hashed * _HASH_BASE + (byte | _LOWER_CASE)) & _HASH_MASK
    return hashed


class Extracted(NamedTuple):
    text: np.ndarray  # Each field ends in FIELD_END, and each row in ROW_END.
    rows: int
    lines: int  # Up to the faulty one, if there is one.
    textless: int  # Rows with no string at all.
    fields_seen: np.ndarray
    fault: int
    fault_at: int  # The byte at which the faulty line starts.


def extract(data: bytes, fields: Sequence[str] = ()) -> Extracted:
    """`data` ends in a newline. With no `fields`, all of a row is read."""
    text = np.empty(len(data) * 3 // 2 + 2 * WINDOW, np.uint8)
    wanted, seen = np.array([_path_hash(field) for field in fields], np.int64), np.zeros(len(fields), bool)
    stack = np.empty((MAX_DEPTH + 1, 3), np.int64)
    size, rows, lines, textless, fault, at = _extract(np.frombuffer(data, np.uint8), wanted, seen, stack, text)
    return Extracted(text[:size], rows, lines, textless, seen, fault, at)


@inline
def _skip_space(data: np.ndarray, at: int) -> int:
    while data[at] == _SPACE or data[at] == _TAB or data[at] == _RETURN:
        at += 1
    return at


@inline
def _skip_digits(data: np.ndarray, at: int) -> int:
    """Past one digit or more, or -1."""
    start = at
    while _ZERO <= data[at] <= _NINE:
        at += 1
    return at if at > start else -1


@helper
def _scalar_end(data: np.ndarray, at: int) -> int:
    for literal in range(0, len(_LITERALS), _LITERAL_BYTES):
        length = 0
        while data[at + length] == _LITERALS[literal + length] != _SPACE:
            length += 1
        if _LITERALS[literal + length] == _SPACE:
            return at + length
    at += data[at] == _MINUS
    at = at + 1 if data[at] == _ZERO else _skip_digits(data, at)
    if at > 0 and data[at] == _DOT:
        at = _skip_digits(data, at + 1)
    if at > 0 and data[at] | _LOWER_CASE == _E:
        at = _skip_digits(data, at + 1 + ((data[at + 1] == _MINUS) | (data[at + 1] == _PLUS)))
    return at


@inline
def _utf8_size(data: np.ndarray, at: int) -> int:
    """The bytes in the character that starts here, which is not ASCII, or 0 if they are not UTF-8."""
    lead, second = data[at], data[at + 1]
    lowest = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    highest = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
    if not (0xC2 <= lead <= 0xF4 and lowest <= second <= highest):
        return 0
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    for following in range(at + 2, at + size):
        if data[following] & 0xC0 != 0x80:
            return 0
    return size


@helper
def _string(data: np.ndarray, at: int, text: np.ndarray, size: int) -> tuple[int, int]:
    """Copy the string that opens at `at`, unescaped. Returns the new positions, the first -1 on a fault."""
    at += 1
    while True:
        while at + WINDOW < len(data):
            copy_window(data, at, text, size)
            marks = between(data, at, _QUOTE, _QUOTE) | between(data, at, _BACKSLASH, _BACKSLASH)
            length = lowest_bit(marks | ~between(data, at, _SPACE, _LAST_ASCII))
            at, size = at + length, size + length
            if length < WINDOW:
                break
        byte = data[unsigned(at)]
        while _ORDINARY[byte]:
            text[unsigned(size)] = byte
            at, size = at + 1, size + 1
            byte = data[unsigned(at)]
        if byte == _QUOTE:
            return at + 1, size
        if byte == _BACKSLASH and data[at + 1] == _U:
            code, at = unicode_escape(data, at + 2)
            if code < 0:
                return -1, size
            more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            text[size] = code >> 6 * more | (0xFF80 >> more if more else 0)
            for place in range(1, more + 1):
                text[size + place] = 0x80 | code >> 6 * (more - place) & 0x3F
            size += more + 1
        elif byte == _BACKSLASH and _ESCAPED[data[at + 1]]:
            text[size] = _ESCAPED[data[at + 1]]
            at, size = at + 2, size + 1
        else:
            length = _utf8_size(data, at) if byte > _LAST_ASCII else 0
            if not length:
                return -1, size
            for _ in range(length):
                text[size] = data[at]
                at, size = at + 1, size + 1


@inline
def _hash_key(text: np.ndarray, start: int, end: int, parent: int) -> tuple[int, bool]:
    """The hash of a key's path, and whether the key reads as text rather than as a name."""
    path, is_text = (parent * _HASH_BASE + _DOT) & _HASH_MASK, False
    for at in range(start, end):
        path = (path * _HASH_BASE + (text[at] | _LOWER_CASE)) & _HASH_MASK
        is_text |= text[at] == _SPACE or text[at] > _LAST_ASCII
    return path, is_text


@inline
def _row(
    data: np.ndarray, at: int, wanted: np.ndarray, seen: np.ndarray, stack: np.ndarray, text: np.ndarray, size: int
) -> tuple[int, int, int]:
    """Read one value. Returns the new positions, the first -1 on a fault, and what the row has."""
    depth = path = has = signed(0)
    keep = len(wanted) == 0
    while True:
        if depth:
            path, keep = stack[depth, _PATH], stack[depth, _KEPT] > 0
        if depth and stack[depth, _BRACKET] == _OBJECT:
            at, end = _string(data, at, text, size) if data[at] == _QUOTE else (-1, size)
            if at < 0 or data[_skip_space(data, at)] != _COLON:
                return -1, size, has
            at = _skip_space(data, _skip_space(data, at) + 1)
            path, is_text = _hash_key(text, size, end, path)
            if keep and (depth > 1 or is_text):
                text[end], size = FIELD_END, end + 1
            for field in range(len(wanted)):
                if wanted[field] == path:
                    keep, seen[field], has = True, True, has | _HAS_FIELD

        opener, end = data[at], size
        if opener == _OBJECT or opener == _ARRAY:  # noqa: SIM109
            if depth + 1 == len(stack):
                return -1, size, has
            depth, at = depth + 1, _skip_space(data, at + 1)
            stack[depth, _BRACKET], stack[depth, _PATH], stack[depth, _KEPT] = opener, path, keep
            if data[at] != opener + _TO_CLOSER:
                continue
        elif opener == _QUOTE:
            at, end = _string(data, at, text, size)
            has |= _HAS_TEXT * (keep and end > size)
        else:
            start, at = at, _scalar_end(data, at)
            for byte in range(start, at if opener != _N else start):
                text[end], end = data[byte], end + 1
        if at < 0:
            return -1, size, has
        if keep and end > size:
            text[end], size = FIELD_END, end + 1

        at = _skip_space(data, at)
        while depth and data[at] == stack[depth, _BRACKET] + _TO_CLOSER:
            depth, at = depth - 1, _skip_space(data, at + 1)
        if data[at] != (_COMMA if depth else _NEWLINE):
            return -1, size, has
        if not depth:
            return at, size, has
        at = _skip_space(data, at + 1)


@kernel
def _extract(
    data: np.ndarray, wanted: np.ndarray, seen: np.ndarray, stack: np.ndarray, text: np.ndarray
) -> tuple[int, int, int, int, int, int]:
    at = size = rows = lines = textless = signed(0)
    while at < len(data):
        end = _skip_space(data, at)
        if data[end] != _NEWLINE:
            end, grown, has = _row(data, end, wanted, seen, stack, text, size)
            if end < 0 or (len(wanted) and not has & _HAS_FIELD):
                return size, rows, lines, textless, BROKEN if end < 0 else NO_FIELD, at
            text[grown], size = ROW_END, grown + 1
            rows += 1
            textless += not has & _HAS_TEXT
        at, lines = end + 1, lines + 1
    return size, rows, lines, textless, SOUND, at
