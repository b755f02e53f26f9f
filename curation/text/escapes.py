"""The next character of a text as a reader would see it: through UTF-8, escapes, entities and tags.

A text ends in a byte that is no part of any of these, so looking ahead needs no check on the length.
"""

import numpy as np

from curation.text.folds import NAME_BASE, NAME_MASK, Folds, name_hash
from curation.text.jit import helper, inline, signed

_NOTHING, _SPACE, _NEWLINE = 0x200B, 32, 10
_BACKSLASH, _AMPERSAND, _PERCENT, _OPEN, _CLOSE, _SLASH, _EQUALS, _HASH, _SEMICOLON = b"\\&%<>/=#;"
_ZERO, _NINE, _A, _B, _F, _I, _N, _R, _T, _U, _X = b"09abfinrtux"
_LOWER_CASE = 0x20  # The bit that makes an ASCII letter small.
_LAST_CODE, _REPLACEMENT = 0x10FFFF, 0xFFFD
_HIGH_SURROGATES, _LOW_SURROGATES, _AFTER_SURROGATES = 0xD800, 0xDC00, 0xE000
_LONGEST_ENTITY, _LONGEST_TAG, _TAG_SPACES = 32, 200, 5

# LaTeX commands that only set the layout, or that spell an operator. Like punctuation, they are no words.
SILENT_COMMANDS = (  # noqa: SIM905
    "left right big bigg bigl bigr displaystyle textstyle quad qquad text textbf textit textrm mathrm mathbf mathit "
    "mathbb mathcal operatorname mbox frac dfrac tfrac cdot times div le leq leqslant ge geq geqslant neq lt gt pm "
    "circ dots ldots cdots"
).split()
_SILENT = np.sort([name_hash(name) for name in SILENT_COMMANDS])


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
        return _backslash(text, at, folds.plain)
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
        if _ZERO <= text[at] <= _NINE:
            value = value * 16 + signed(text[at]) - _ZERO
        elif _A <= text[at] | _LOWER_CASE <= _F:
            value = value * 16 + signed(text[at] | _LOWER_CASE) - _A + 10
        else:
            return -1
    return value


@helper
def unicode_escape(text: np.ndarray, at: int) -> tuple[int, int]:
    """Read the digits after a \\u, and the second half if they open a surrogate pair. -1 if they are not digits."""
    code = hex_at(text, at, at + 4)
    if _HIGH_SURROGATES <= code < _LOW_SURROGATES and text[at + 4] == _BACKSLASH and text[at + 5] == _U:
        low = hex_at(text, at + 6, at + 10)
        if _LOW_SURROGATES <= low < _AFTER_SURROGATES:
            return 0x10000 + ((code - _HIGH_SURROGATES) << 10) + low - _LOW_SURROGATES, at + 10
    return _REPLACEMENT if _HIGH_SURROGATES <= code < _AFTER_SURROGATES else code, at + 4


@helper
def _place_of(name: int, names: np.ndarray) -> int:
    """Where the sorted names would have this one."""
    low, high = 0, len(names) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if names[middle] < name else (low, middle)
    return low


@helper
def _backslash(text: np.ndarray, at: int, plain: np.ndarray) -> tuple[int, int]:
    while text[at] == _BACKSLASH:  # Text may have been escaped several times over.
        at += 1
    end, name = at, signed(0)
    while plain[text[end]] >= _A:
        end, name = end + 1, (name * NAME_BASE + plain[text[end]]) & NAME_MASK
    if _SILENT[_place_of(name, _SILENT)] == name:
        return _SPACE, end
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
        while folds.plain[text[stop]] and stop < start + _LONGEST_ENTITY:
            name = (name * NAME_BASE + signed(text[stop])) & NAME_MASK
            decimal = decimal * 10 + signed(text[stop]) - _ZERO
            stop += 1
        if text[stop] != _SEMICOLON or stop == start:
            break
        if start > end:
            found = hex_at(text, start + 1, stop) if text[start] | _LOWER_CASE == _X else decimal
        else:
            place = _place_of(name, folds.entity_names)
            found = folds.entity_codes[place] if folds.entity_names[place] == name else -1
        if not 0 < found <= _LAST_CODE:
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
    if first < _A:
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
