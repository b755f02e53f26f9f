"""The compiled loops behind `Index`: LSH buckets propose earlier rows, and each is proved on the words themselves."""

from typing import NamedTuple

import numpy as np

from curation.duplicates.hashing import emptied, is_stock, shingle, shingle_count, slot_of
from curation.duplicates.words import MIXER, Texts
from curation.text.jit import helper, inline, kernel, signed, unsigned

NONE = -1
MOST_PROVED = 8
# Only the latest rows of a bucket are looked at. Without this limit, which datasketch's index lacks, templated rows
# take quadratic time.
BUCKET = 16
_STOCK_SHARE = 0.25  # Stock text that is less of what two rows share cannot be why they are alike.


class Rows(NamedTuple):
    texts: Texts
    stock: np.ndarray  # By word, or empty.
    keys: np.ndarray  # By row and band.
    groups: np.ndarray  # Rows of one group never match: they are alike on purpose.
    tags: np.ndarray  # Rows with different tags may be alike, but neither repeats the other.


class Buckets(NamedTuple):
    latest: np.ndarray  # By slot, the entry (row * bands + band) that was filed last.
    earlier: np.ndarray  # By entry, the one before it in its slot.
    filed: np.ndarray  # By row.


class Rule(NamedTuple):
    repeats_from: float
    alike_from: float
    across_tags: bool  # A row that is alike to one with another tag counts as a repeat of it too.
    filing: bool  # Whether rows that repeat none are filed, for later ones to match.


class Matches(NamedTuple):
    """By row."""

    repeated: np.ndarray  # The earlier row that it repeats, or NONE.
    similarity: np.ndarray
    alike: np.ndarray  # Up to MOST_PROVED earlier rows that it is like, then NONE.


@helper
def similarity(rows: Rows, one: int, other: int, keys: np.ndarray, met: np.ndarray) -> float:
    """Jaccard's similarity of two rows' shingles, without the stock text that both hold."""
    words, offsets = rows.texts
    ours, our_end, theirs, their_end = offsets[one], offsets[one + 1], offsets[other], offsets[other + 1]
    size = emptied(keys, our_end - ours + their_end - theirs)
    union = shared = stock = signed(0)
    for at in range(ours, ours + shingle_count(our_end - ours)):
        key = shingle(words, at, our_end)
        slot = slot_of(keys, size, key)
        union += keys[slot] == 0
        keys[slot], met[slot] = key, False
    for at in range(theirs, theirs + shingle_count(their_end - theirs)):
        key = shingle(words, at, their_end)
        slot = slot_of(keys, size, key)
        if keys[slot] == 0:
            union += 1
        elif not met[slot]:
            shared, stock = shared + 1, stock + is_stock(rows.stock, at, their_end)
        keys[slot], met[slot] = key, True
    if shared == union or stock < _STOCK_SHARE * shared:
        return shared / max(1, union)
    return (shared - stock) / (union - stock)


@inline
def _slot(rows: Rows, buckets: Buckets, row: int, band: int) -> int:
    return unsigned((signed(rows.keys[row, band]) + band) * MIXER >> 32 & len(buckets.latest) - 1)


@inline
def _file(rows: Rows, buckets: Buckets, row: int) -> None:
    bands = rows.keys.shape[1]
    for band in range(bands):
        slot, entry = _slot(rows, buckets, row, band), row * bands + band
        buckets.earlier[entry], buckets.latest[slot] = buckets.latest[slot], entry
    buckets.filed[row] = True


@inline
def _candidates(rows: Rows, buckets: Buckets, row: int, found: np.ndarray, votes: np.ndarray) -> int:
    """Fill `found` with the rows that share a key with this one, and add up in `votes` how many each shares."""
    bands, count = rows.keys.shape[1], signed(0)
    for band in range(bands):
        entry, seen = signed(buckets.latest[_slot(rows, buckets, row, band)]), signed(0)
        for _ in range(16 * BUCKET):  # A slot may be shared with a crowded bucket.
            if entry == NONE or seen == BUCKET:
                break
            other = entry // bands
            if entry - other * bands == band and rows.keys[other, band] == rows.keys[row, band]:
                seen += 1
                if rows.groups[other] != rows.groups[row]:
                    found[count] = other
                    count += votes[other] == 0
                    votes[other] += 1
            entry = signed(buckets.earlier[entry])
    return count


@kernel
def match(
    rows: Rows,
    buckets: Buckets,
    order: np.ndarray,
    bounds: np.ndarray,
    rule: Rule,
    matches: Matches,
    found: np.ndarray,
    votes: np.ndarray,
    keys: np.ndarray,
    met: np.ndarray,
) -> None:
    """Take the rows in `order`. Those between two `bounds` are filed together or not at all."""
    for unit in range(len(bounds) - 1):
        fresh = True
        for place in range(bounds[unit], bounds[unit + 1]):
            row, alike = order[place], signed(0)
            count = _candidates(rows, buckets, row, found, votes)
            for _ in range(min(count, MOST_PROVED)):
                other = found[0]
                for each in range(count):
                    other = found[each] if votes[found[each]] > votes[other] else other
                votes[other] = 0
                score, same_tag = similarity(rows, row, other, keys, met), rows.tags[other] == rows.tags[row]
                if score >= rule.alike_from:
                    matches.alike[place, alike] = other
                    alike += 1
                    if score >= rule.repeats_from if same_tag else rule.across_tags:
                        matches.repeated[place], matches.similarity[place], fresh = other, score, False
                        break
            for each in range(count):
                votes[found[each]] = 0
        if fresh and rule.filing:
            for place in range(bounds[unit], bounds[unit + 1]):
                _file(rows, buckets, order[place])


@kernel
def file_rows(rows: Rows, buckets: Buckets, numbers: np.ndarray) -> None:
    for row in numbers:
        _file(rows, buckets, row)
