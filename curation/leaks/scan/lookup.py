"""Hashes of word runs, and tables of them that compiled code can read."""

from typing import NamedTuple

import numpy as np

from curation.text.jit import inline, kernel, signed, unsigned
from curation.text.vectors import prefetch

ROLL = unsigned(0x9E3779B97F4A7C15)
AHEAD = 8  # How many keys ahead to ask for memory, in tables too large for the cache.
_FAR_AHEAD, _CACHED_WORDS = 64, 1 << 16
_SPREAD = unsigned(0xD6E8FEB86659FD93)
_ONE, _HALF = unsigned(1), unsigned(32)
# Each key sets four bits in one word of the filter. To look the four up is quicker than to compute two.
_PATTERN_BITS = 10
_SCRAMBLED = np.arange(1 << _PATTERN_BITS, dtype=np.uint64) ** 3 * _SPREAD
_PATTERNS = np.bitwise_or.reduce([_ONE << (_SCRAMBLED >> shift & 63) for shift in (40, 46, 52, 58)])


class Lookup(NamedTuple):
    """From a 64-bit key to any number of integers. A Bloom filter small enough for the cache turns most keys away."""

    filter: np.ndarray
    starts: np.ndarray  # Where each bucket starts in `entries`.
    entries: np.ndarray  # Rows of (key, value).


def run_keys(hashes: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """The key of the `size` words from each position. Where they leave their group, a key that matches nothing."""
    keys = np.arange(1, len(hashes) + 1, dtype=np.uint64)
    keys *= _SPREAD
    _roll(hashes, groups, size, keys)
    return keys


def build_lookup(keys: np.ndarray, values: np.ndarray) -> Lookup:
    lookup = Lookup(
        np.zeros(max(len(keys) // 5, min(len(keys), 1 << 15), 1024), np.uint64),
        np.zeros(len(keys) // 2 + 2, np.uint32),
        np.empty((len(keys), 2), np.int64),
    )
    _fill(np.ascontiguousarray(keys), np.ascontiguousarray(values, np.int64), lookup)
    return lookup


def find_all(lookup: Lookup, keys: np.ndarray) -> np.ndarray:
    """A value for each key, or -1."""
    values = np.empty(len(keys), np.int32)
    _find_all(lookup, keys, values)
    return values


def tally(keys: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each key: how many owners have it, and whether this is its owner's first.

    Equal owners must be adjacent.
    """
    ordered = np.sort(keys)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    repeated = repeated[np.diff(repeated, prepend=~repeated[:1]) != 0]
    ids = find_all(build_lookup(repeated, np.arange(len(repeated))), keys)
    counts, last, fresh = np.zeros(len(repeated) + 1, np.int32), np.full(len(repeated), -1), np.ones(len(keys), bool)
    _count_owners(ids, np.ascontiguousarray(owners, np.int32), counts, last, fresh)
    counts[-1] = 1
    return counts[ids], fresh


@inline
def _place(key: np.uint64, size: int) -> np.uint64:
    return ((key * _SPREAD) >> _HALF) * unsigned(size) >> _HALF


@inline
def _bits(key: np.uint64) -> np.uint64:
    return _PATTERNS[unsigned(np.uint32(key * _SPREAD) >> 32 - _PATTERN_BITS)]


@inline
def may_hold(lookup: Lookup, key: np.uint64) -> bool:
    return lookup.filter[_place(key, len(lookup.filter))] & _bits(key) == _bits(key)


@inline
def bucket(lookup: Lookup, key: np.uint64) -> range:
    """The entries among which the key's are."""
    place = signed(_place(key, len(lookup.starts) - 1))
    return range(signed(lookup.starts[place]), signed(lookup.starts[place + 1]))


@inline
def prefetch_filter(lookup: Lookup, key: np.uint64) -> None:
    prefetch(lookup.filter, signed(_place(key, len(lookup.filter))))


@inline
def prefetch_bucket(lookup: Lookup, key: np.uint64) -> None:
    prefetch(lookup.starts, signed(_place(key, len(lookup.starts) - 1)))


@inline
def prefetch_entries(lookup: Lookup, key: np.uint64) -> int:
    first = signed(lookup.starts[_place(key, len(lookup.starts) - 1)])
    prefetch(lookup.entries, 2 * first)
    prefetch(lookup.entries, 2 * first + 4)
    return first


@inline
def find(lookup: Lookup, key: np.uint64) -> int:
    for entry in bucket(lookup, key):
        if lookup.entries[entry, 0] == signed(key):
            return lookup.entries[entry, 1]
    return -1


@inline
def run_key(hashes: np.ndarray, start: int, size: int) -> np.uint64:
    key = unsigned(0)
    for step in range(size):
        key = key * ROLL + unsigned(hashes[unsigned(start + step)])
    return key


@inline
def _power(size: int) -> np.uint64:
    power = _ONE
    for _ in range(size - 1):
        power *= ROLL
    return power


@kernel
def sift(hashes: np.ndarray, size: int, lookup: Lookup, passed: np.ndarray) -> int:
    """Write the positions whose run of `size` words passes the filter. It has no branch to mispredict."""
    if len(hashes) < size:
        return 0
    key, oldest, count = run_key(hashes, 0, size - 1), _power(size), unsigned(0)
    lead = _FAR_AHEAD if len(lookup.filter) > _CACHED_WORDS and len(hashes) > _FAR_AHEAD + size else 0
    later = run_key(hashes, lead, size - 1)
    for at in range(len(hashes) - size + 1):
        if lead and at + lead + size <= len(hashes):
            later = later * ROLL + unsigned(hashes[unsigned(at + lead + size - 1)])
            prefetch_filter(lookup, later)
            later -= unsigned(hashes[unsigned(at + lead)]) * oldest
        key = key * ROLL + unsigned(hashes[unsigned(at + size - 1)])
        passed[count] = at
        count += unsigned(may_hold(lookup, key))
        key -= unsigned(hashes[unsigned(at)]) * oldest
    return signed(count)


@kernel
def _roll(hashes: np.ndarray, groups: np.ndarray, size: int, keys: np.ndarray) -> None:
    for at in range(len(hashes) - size + 1):
        if groups[at] == groups[at + size - 1]:
            keys[at] = run_key(hashes, at, size)


@kernel
def _fill(keys: np.ndarray, values: np.ndarray, lookup: Lookup) -> None:
    starts = lookup.starts
    for at, key in enumerate(keys):
        later = keys[min(at + _FAR_AHEAD, len(keys) - 1)]
        prefetch_filter(lookup, later)
        prefetch_bucket(lookup, later)
        lookup.filter[_place(key, len(lookup.filter))] |= _bits(key)
        starts[_place(key, len(starts) - 1)] += 1
    for place in range(1, len(starts)):
        starts[place] += starts[place - 1]
    for at in range(len(keys) - 1, -1, -1):
        prefetch_bucket(lookup, keys[max(at - 2 * AHEAD, 0)])
        prefetch(lookup.entries, 2 * signed(starts[_place(keys[max(at - AHEAD, 0)], len(starts) - 1)]) - 2)
        place = _place(keys[at], len(starts) - 1)
        starts[place] -= 1
        lookup.entries[starts[place], 0] = keys[at]
        lookup.entries[starts[place], 1] = values[at]


@kernel
def _find_all(lookup: Lookup, keys: np.ndarray, values: np.ndarray) -> None:
    for at in range(len(keys)):
        values[at] = find(lookup, keys[at]) if may_hold(lookup, keys[at]) else -1


@kernel
def _count_owners(ids: np.ndarray, owners: np.ndarray, counts: np.ndarray, last: np.ndarray, fresh: np.ndarray) -> None:
    for at in range(len(ids)):
        if ids[at] >= 0:
            fresh[at] = last[ids[at]] != owners[at]
            counts[ids[at]] += fresh[at]
            last[ids[at]] = owners[at]
