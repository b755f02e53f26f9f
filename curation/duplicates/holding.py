"""Rows of which one holds the other's text, as a ticket that is sent again with a greeting holds the first.

Each row offers its whole text, and its core: its own text without the greeting and the sign-off. Every row is then
searched for those, word for word.
"""

from typing import NamedTuple

import numpy as np

from curation.duplicates.hashing import extended, run_hash, slot_of, table_size
from curation.duplicates.words import MIXER, OPENS_CLAUSE, Texts
from curation.text.jit import helper, inline, kernel, signed, unsigned

_PHRASE = 5  # A text of fewer words is held only by a row whose own text is at most...
_PHRASE_HOLDER = 4  # ...this many times as long.
_SHORTEST_OWN, _SHORTEST_CORE = 4, 6
_LONGEST_GREETING, _GREETING_ROWS = 5, 4  # A clause of at most so many words, in at least so many rows.
# A text that more rows hold is a turn of phrase. A whole row past _PHRASE words may be in a twentieth of all rows.
_MOST_HOLDERS, _HOLDERS_SHARE = 12, 20
_STEPS_A_WORD = 32  # Bounds the search in text that repeats itself.
_PREFIX, _END = 0, 4  # Each has four bits of a byte of the filter.
_WHOLE, _CORE = 0, 1  # Added to a hash, so that one text can be the whole of one row and the core of another.


class _Offers(NamedTuple):
    filter: np.ndarray  # Tells at each word whether a text on offer may go on, or end, so.
    hashes: np.ndarray  # By slot, as are the rest.
    owners: np.ndarray
    most_holders: np.ndarray
    holders: np.ndarray


def holding_pairs(texts: Texts, stock: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Pairs of `rows`, the second of which holds the text of the first. No two of the rows have the same words.

    A core that several rows have is the earliest one's.
    """
    rows, words = rows.astype(np.int64), len(texts.words)
    size = table_size(len(rows) * 3 // 2)
    offers = _Offers(
        np.zeros(table_size(words // 2), np.uint8), np.zeros(size, np.int64), *np.zeros((3, size), np.int32)
    )
    clauses = np.zeros(table_size(words // 4 + 4096), np.uint8)
    _offer(texts, stock, rows, clauses, max(_MOST_HOLDERS, len(rows) // _HOLDERS_SHARE), offers)
    found, latest = [np.empty((0, 2), np.int32)], np.full(size, -1, np.int32)
    done, room = 0, np.empty((1 << 16, 2), np.int32)
    while done < len(rows):
        searched, count = _search(texts, stock, rows[done:], offers, latest, room)
        found.append(room[:count].copy())
        done += searched
    slots, holders = np.concatenate(found).T
    rare = offers.holders[slots] <= offers.most_holders[slots]
    return np.column_stack([offers.owners[slots[rare]], holders[rare]])


@inline
def _place(table: np.ndarray, hashed: int) -> int:
    return unsigned(hashed * MIXER >> 30 & len(table) - 1)


@inline
def _bit(hashed: int, kind: int) -> int:
    return 1 << kind + (hashed >> 62 & 3)


@inline
def _clause_end(words: np.ndarray, at: int, end: int) -> int:
    at += 1
    while at < end and not words[at] & OPENS_CLAUSE:
        at += 1
    return at


@helper
def _own_stretch(stock: np.ndarray, start: int, end: int) -> tuple[int, int, int]:
    """The longest stretch of a row that is not stock, and how many words of its own the row has."""
    if len(stock) == 0:
        return start, end, end - start
    first = last = opened = start
    own = signed(0)
    for at in range(start, end):
        own += not stock[at]
        if stock[at]:
            opened = at + 1
        elif at + 1 - opened > last - first:
            first, last = opened, at + 1
    return first, last, own


@helper
def _is_greeting(words: np.ndarray, start: int, end: int, rest: int, clauses: np.ndarray) -> bool:
    short = end - start <= _LONGEST_GREETING and rest >= _SHORTEST_CORE
    return short and clauses[_place(clauses, run_hash(words, start, end))] >= _GREETING_ROWS


@helper
def _put(words: np.ndarray, start: int, end: int, row: int, kind: int, most_holders: int, offers: _Offers) -> None:
    hashed = signed(0)
    for at in range(start, end):
        hashed = extended(hashed, words[at])
        offers.filter[_place(offers.filter, hashed)] |= _bit(hashed, _PREFIX)
    offers.filter[_place(offers.filter, hashed)] |= _bit(hashed, _END)
    slot = slot_of(offers.hashes, len(offers.hashes), hashed + kind)
    if not offers.hashes[slot]:
        offers.hashes[slot], offers.owners[slot], offers.most_holders[slot] = hashed + kind, row, most_holders


@kernel
def _offer(texts: Texts, stock: np.ndarray, rows: np.ndarray, clauses: np.ndarray, most: int, offers: _Offers) -> None:
    words, offsets = texts
    for row in rows:
        at, end = offsets[row], offsets[row + 1]
        while at < end:
            after = _clause_end(words, at, end)
            if after - at <= _LONGEST_GREETING:
                place = _place(clauses, run_hash(words, at, after))
                clauses[place] += clauses[place] < _GREETING_ROWS
            at = after

    for row in rows:
        start, end = offsets[row], offsets[row + 1]
        _put(words, start, end, row, signed(_WHOLE), most if end - start > _PHRASE else _MOST_HOLDERS, offers)
        first, last, own = _own_stretch(stock, start, end)
        if last - first < _SHORTEST_OWN or 3 * (last - first) < 2 * own:
            continue
        after = _clause_end(words, first, last)
        while _is_greeting(words, first, after, last - after, clauses):
            first, after = after, _clause_end(words, after, last)
        for at in range(last - 1, first, -1):
            if words[at] & OPENS_CLAUSE:
                if not _is_greeting(words, at, last, at - first, clauses):
                    break
                last = at
        if last - first < end - start:
            _put(words, first, last, row, signed(_CORE), signed(_MOST_HOLDERS), offers)


@kernel
def _search(
    texts: Texts, stock: np.ndarray, rows: np.ndarray, offers: _Offers, latest: np.ndarray, found: np.ndarray
) -> tuple[int, int]:
    """Fill `found` with slots and their holders until it is half full. Returns how many rows and pairs that took."""
    words, offsets = texts
    count = signed(0)
    for place in range(len(rows)):
        if count > len(found) // 2:
            return place, count
        row = rows[place]
        first, end = offsets[row], offsets[row + 1]
        own, steps = _own_stretch(stock, first, end)[2] or end - first, _STEPS_A_WORD * (end - first)
        shortest = min(_PHRASE, -(-own // _PHRASE_HOLDER))
        for start in range(first, end - shortest + 1):
            hashed = run_hash(words, start, start + shortest - 1)
            for at in range(start + shortest - 1, min(end, start + steps)):
                hashed, steps = extended(hashed, words[unsigned(at)]), steps - 1
                bits = offers.filter[_place(offers.filter, hashed)]
                if not bits & _bit(hashed, _PREFIX):
                    break
                if not bits & _bit(hashed, _END):
                    continue
                for kind in range(_WHOLE, _CORE + 1):
                    slot = slot_of(offers.hashes, len(offers.hashes), hashed + kind)
                    if offers.hashes[slot] and latest[slot] != row:
                        latest[slot] = row
                        offers.holders[slot] += 1
                        wanted = offers.owners[slot] != row and offers.holders[slot] <= offers.most_holders[slot]
                        if wanted and count < len(found):
                            found[count, 0], found[count, 1] = slot, row
                            count += 1
    return len(rows), count
