"""The next character of a text as a reader would see it: through UTF-8, escapes, entities and tags.

A text ends in a byte that is no part of any of these, so looking ahead needs no check on the length.
"""

import numpy as np

from curation.text.folds import Folds
from curation.text.jit import helper, inline, signed

_NOTHING, _SPACE, _NEWLINE = 0x200B, 32, 10
_BACKSLASH, _AMPERSAND, _PERCENT, _OPEN, _CLOSE, _SLASH, _EQUALS, _HASH, _SEMICOLON = b"\\&%<>/=#;"
_B, _I, _N, _R, _T, _U, _X = b"binrtux"
_LONGEST_TAG, _TAG_SPACES = 200, 5


@inline
def next_char(text: np.ndarray, at: int, folds: Folds) -> tuple[int, int]:
    """The code point at `at`, and where the next one starts."""
    byte = signed(text[at])
    if byte >= 0xC0:
        size = 2 + (byte >= 0xE0) + (byte >= 0xF0)
        code = byte & (0x7F >> size)
        for following in range(1, size):
            code = code << 6 | text[at + following] & 0x3F
        return code, at + size
    if byte == _BACKSLASH:
        return _backslash(text, at)
    if byte == _AMPERSAND:
        return _entity(text, at, folds)
    if byte == _PERCENT:
        return _percent(text, at)
    if byte == _OPEN:
        return _tag(text, at, folds.plain)
    return byte, at + 1


@helper
def hex_at(text: np.ndarray, start: int, end: int) -> int:
    """The number that these bytes spell in hexadecimal, or -1."""
    value = 0
    for at in range(start, end):
        if 48 <= text[at] <= 57:
            value = value * 16 + signed(text[at]) - 48
        elif 97 <= text[at] | 32 <= 102:
            value = value * 16 + signed(text[at] | 32) - 87
        else:
            return -1
    return value


@helper
def unicode_escape(text: np.ndarray, at: int) -> tuple[int, int]:
    """Read the digits after a \\u, and the second half if they open a surrogate pair. -1 if they are not digits."""
    code = hex_at(text, at, at + 4)
    if 0xD800 <= code < 0xDC00 and text[at + 4] == _BACKSLASH and text[at + 5] == _U:
        low = hex_at(text, at + 6, at + 10)
        if 0xDC00 <= low < 0xE000:
            return 0x10000 + ((code - 0xD800) << 10) + low - 0xDC00, at + 10
    return 0xFFFD if 0xD800 <= code < 0xE000 else code, at + 4


@helper
def _backslash(text: np.ndarray, at: int) -> tuple[int, int]:
    while text[at] == _BACKSLASH:  # Text may have been escaped several times over.
        at += 1
    if text[at] == _N:
        return _NEWLINE, at + 1
    if text[at] == _T or text[at] == _R:
        return _SPACE, at + 1
    code, end = -1, at
    if text[at] == _U:
        code, end = unicode_escape(text, at + 1)
    elif text[at] == _X:
        code, end = hex_at(text, at + 1, at + 3), at + 3
    return (code, end) if code >= 0 else (_SPACE, at)


@helper
def _entity(text: np.ndarray, at: int, folds: Folds) -> tuple[int, int]:
    code, end = signed(_AMPERSAND), at + 1
    while code == _AMPERSAND:  # As in &amp;#39;
        start = end + (text[end] == _HASH)
        stop, name, decimal = start, 0, 0
        while folds.plain[text[stop]] and stop < start + 32:
            name = (name * 131 + signed(text[stop])) & (1 << 48) - 1
            decimal = decimal * 10 + signed(text[stop]) - 48
            stop += 1
        if text[stop] != _SEMICOLON or stop == start:
            break
        if start > end:
            found = hex_at(text, start + 1, stop) if text[start] | 32 == _X else decimal
        else:
            low, high = 0, len(folds.entity_names) - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if folds.entity_names[middle] < name else (low, middle)
            found = folds.entity_codes[low] if folds.entity_names[low] == name else -1
        if not 0 < found < 0x110000:
            break
        code, end = found, stop + 1
    return code, end


@helper
def _percent(text: np.ndarray, at: int) -> tuple[int, int]:
    code = hex_at(text, at + 1, at + 3)
    if 0 <= code < 0x80:
        return code, at + 3
    if not 0xC2 <= code < 0xF5:
        return _SPACE, at + 1
    size = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> size
    for place in range(at + 3, at + 3 * size, 3):
        byte = hex_at(text, place + 1, place + 3) if text[place] == _PERCENT else -1
        if not 0x80 <= byte < 0xC0:
            return _SPACE, at + 1
        code = code << 6 | byte & 0x3F
    return code, at + 3 * size


@helper
def _tag(text: np.ndarray, at: int, plain: np.ndarray) -> tuple[int, int]:
    """Pass over a tag, but not over `a < b`, `<words in brackets>` or an attribute that holds a sentence."""
    name = at + 1 + (text[at + 1] == _SLASH)
    end = name
    while plain[text[end]]:
        end += 1
    first, name_end, spaces, assigns = plain[text[name]], end, 0, False
    if first < 97:
        return _SPACE, at + 1
    while text[end] != _CLOSE:
        spaces += text[end] == _SPACE
        assigns |= text[end] == _EQUALS
        if text[end] >= 0x80 or text[end] == _OPEN or spaces > _TAG_SPACES or end > at + _LONGEST_TAG:
            return _SPACE, at + 1
        end += 1
    if end > name_end and text[end - 1] != _SLASH and not (assigns and text[name_end] == _SPACE):
        return _SPACE, at + 1
    within_a_word = name_end == name + 1 and (first == _B or first == _I or first == _U)  # noqa: SIM109
    return _NOTHING if within_a_word else _NEWLINE, end + 1
