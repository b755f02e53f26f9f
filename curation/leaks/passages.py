"""A row's text and an item's, with the words that they share marked."""

import re
from collections.abc import Iterator
from itertools import pairwise
from operator import or_

import msgspec
import numpy as np

from curation.text.words import FIELD_END, ROW_END, split

_SHOWN_BYTES, _LEAD_WORDS = 2_000, 20
_TRAILING = re.compile(r"\W+$")


class Passage(msgspec.Struct):
    text: str
    shared: list[tuple[int, int]]  # Ranges of characters.

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is shared."""
        at = 0
        for start, end in self.shared:
            yield self.text[at:start], False
            yield self.text[start:end], True
            at = end
        yield self.text[at:], False


def side_by_side(row: bytes, item: str, in_any_order: bool) -> tuple[Passage, Passage]:
    row = row.replace(bytes([FIELD_END]), b" | ")
    texts = row.decode(errors="ignore").encode(), item.encode()  # The row's may have been cut within a character.
    (ours, our_starts), (theirs, their_starts) = _words(*texts)
    return (
        _passage(texts[0], our_starts, _shared(ours, theirs, in_any_order)),
        _passage(texts[1], their_starts, _shared(theirs, ours, in_any_order)),
    )


def _words(first: bytes, second: bytes) -> list[tuple[list[int], list[int]]]:
    """For each text its words' hashes, and where each starts and the last ends. One call costs half of two."""
    words, (_, middle, _) = split(np.frombuffer(bytearray([ROW_END]).join([first, second, b""]), np.uint8), 2)
    hashes, starts, origin = words.hashes[:-1], words.starts, len(first) + 1
    return [
        (hashes[:middle].tolist(), [*starts[:middle].tolist(), origin]),
        (hashes[middle:].tolist(), (starts[middle:] - origin).tolist()),
    ]


def _shared(words: list[int], others: list[int], in_any_order: bool) -> list[bool]:
    if in_any_order:
        return list(map(set(others).__contains__, words))
    opens = list(map(set(pairwise(others)).__contains__, pairwise(words)))
    return list(map(or_, [*opens, False], [False, *opens]))[: len(words)]


def _passage(text: bytes, starts: list[int], shared: list[bool]) -> Passage:
    first = max(0, shared.index(True) - _LEAD_WORDS) if len(text) > _SHOWN_BYTES and any(shared) else 0
    shown, ranges, at = "… " if first else "", [], starts[first] if first else 0
    limit, opened = at + _SHOWN_BYTES, 0
    for word in range(first, len(shared)):
        if starts[word] > limit:
            break
        if shared[word] and (word == first or not shared[word - 1]):
            shown, at = shown + text[at : starts[word]].decode(), starts[word]
            opened = len(shown)
        if shared[word] and (word + 1 == len(shared) or not shared[word + 1] or starts[word + 1] > limit):
            shown, at = shown + text[at : starts[word + 1]].decode(), starts[word + 1]
            ranges.append((opened, opened + len(_TRAILING.sub("", shown[opened:]))))
    return Passage(shown + text[at:limit].decode(errors="ignore") + (" …" if limit < len(text) else ""), ranges)
