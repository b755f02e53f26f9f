"""Plain text and Markdown. A row is a line, but an item may be wrapped over several, and then they all leak."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import msgspec

from curation.leaks.scan.block import Index, Scanned, scan_block
from sources.io.lines import BLOCK_BYTES, text_lines

# In characters. An item longer than the overlap is found by the long runs of it that a window does hold.
_STRIDE, _OVERLAP = 6_000, 3_000
_SLACK = 0.02  # A line that adds less than this to the score is not part of the copy.
_encode_lines = msgspec.json.Encoder().encode_lines


class Piece(NamedTuple):
    lines: list[str]
    own: range  # The others are the next and last pieces', and are here for items that cross into them.


def pieces(path: Path) -> Iterator[Piece]:
    lines: list[str] = []
    start = size = 0
    for line in text_lines(path):
        lines.append(line)
        size += len(line) + 1
        if size >= BLOCK_BYTES and (end := _back(lines, len(lines))) > start:
            yield Piece(lines, range(start, end))
            cut = _back(lines, end)
            lines, start, size = lines[cut:], end - cut, 0
    yield Piece(lines, range(start, len(lines)))


def scan_piece(piece: Piece, index: Index) -> Scanned:
    """What is found in the piece's own lines. Each line of a wrapped copy is scanned as if it held the whole copy."""
    rows = [number for number in piece.own if piece.lines[number].strip()]
    result = scan_texts([piece.lines[number] for number in rows], index)
    rest = piece.lines.copy()
    for findings in result.findings:
        for row in findings["row"][findings["score"] >= 1 - _SLACK]:
            rest[rows[row]] = ""
    copies = {number: text for span, text in _take_copies(rest, index) if len(span) > 1 for number in span}
    if not copies:
        return result
    return scan_texts([copies.get(n, piece.lines[n]) for n in rows], index)


def scan_texts(texts: list[str], index: Index) -> Scanned:
    return scan_block(_encode_lines(texts), index)


def _take_copies(lines: list[str], index: Index) -> Iterator[tuple[list[int], str]]:
    """The lines and the text of each copy of an item. They are blanked as they are found."""
    windows = list(_windows(lines))
    found = scan_texts([_text(lines, window) for window in windows], index)
    for number in sorted({row for findings in found.findings for row in findings["row"].tolist()}):
        while scores := _scores(lines, windows[number], index):
            part = max(scores, key=scores.__getitem__)
            span = _narrowed(lines, windows[number], part, scores[part], index)
            if scores[part] < 1 - _SLACK:  # The window's edge may have cut the copy.
                around = range(_back(lines, span.start), _ahead(lines, span.stop))
                if (score := _scores(lines, around, index).get(part, 0)) > scores[part]:
                    span = _narrowed(lines, around, part, score, index)
            yield [line for line in span if lines[line].strip()], _text(lines, span)
            lines[span.start : span.stop] = [""] * len(span)


def _narrowed(lines: list[str], span: range, part: int, score: float, index: Index) -> range:
    """The fewest lines that match the part as well as the whole span does."""

    def holds(fewer: range) -> bool:
        return _scores(lines, fewer, index).get(part, -1) >= score - _SLACK

    span = span[bisect_left(range(1, len(span)), True, key=lambda start: not holds(span[start:])) :]
    return span[: bisect_left(range(1, len(span)), True, key=lambda end: holds(span[:end])) + 1]


def _scores(lines: list[str], span: range, index: Index) -> dict[int, float]:
    text = _text(lines, span)
    found = scan_texts([text], index).findings if text.strip() else []
    return {int(finding["part"]): float(finding["score"]) for findings in found for finding in findings}


def _windows(lines: list[str]) -> Iterator[range]:
    starts, first = [0, *accumulate(len(line) + 1 for line in lines)], 0
    while first < len(lines):
        following = bisect_left(starts, starts[first] + _STRIDE, first + 1, len(lines))
        yield range(first, bisect_left(starts, starts[following] + _OVERLAP, following, len(lines)))
        first = following


def _back(lines: list[str], end: int) -> int:
    """The line that starts an overlap's length before `end`."""
    size = 0
    while end and size < _OVERLAP:
        end -= 1
        size += len(lines[end]) + 1
    return end


def _ahead(lines: list[str], start: int) -> int:
    size = 0
    while start < len(lines) and size < _OVERLAP:
        size += len(lines[start]) + 1
        start += 1
    return start


def _text(lines: list[str], span: range) -> str:
    return "\n".join(lines[span.start : span.stop])
