"""Hashes of word runs, and tables of them that compiled code can read."""

from typing import Any, NamedTuple

import numpy as np

from curation.text.jit import frozen, inline, kernel, signed, unsigned
from curation.text.vectors import WINDOW, lowest_bit, polynomial, prefetch

ROLL = unsigned(0x9E3779B97F4A7C15)
AHEAD = 8  # How many keys ahead to ask for memory, in tables too large for the cache.
_FAR_AHEAD = 64
CACHED_WORDS = 1 << 15  # Of a filter that stays in the cache.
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
    _roll(hashes, groups, size, unsigned(pow(int(ROLL), size, 1 << 64)), keys)
    return keys


def run_key(size: int) -> Any:
    """Compiled `f(hashes, at)`: the key of the `size` words from one position."""
    return polynomial(size, int(ROLL))


def sifter(size: int, stride: int) -> Any:
    """Compiled `f(hashes, lookup, passed)`, which writes and counts the positions whose run passes the filter.

    It tries the run of `size` words from each `stride`-th word.
    """
    key_at = run_key(size)

    @inline
    def sift(hashes: np.ndarray, lookup: Lookup, passed: np.ndarray) -> int:
        count, steps = 0, (len(hashes) - size) // stride + 1
        for first in range(0, steps, WINDOW):
            if stride > 1 or len(lookup.filter) > CACHED_WORDS:
                for step in range(first + WINDOW, min(first + 2 * WINDOW, steps)):
                    prefetch_filter(lookup, key_at(hashes, step * stride))
            found = 0  # No step waits for another, or has a branch to mispredict.
            for step in range(min(WINDOW, steps - first)):
                found |= signed(may_hold(lookup, key_at(hashes, (first + step) * stride))) << step
            while found:
                passed[count] = (first + lowest_bit(found)) * stride
                count, found = count + 1, found & found - 1
        return count

    return sift


def build_lookup(keys: np.ndarray, values: np.ndarray) -> Lookup:
    lookup = Lookup(
        _empty_filter(len(keys)),
        np.zeros(len(keys) // 2 + 2, np.uint32),
        np.empty((len(keys), 2), np.int64),
    )
    _fill(np.ascontiguousarray(keys), np.ascontiguousarray(values, np.int64), lookup)
    return lookup


def build_filter(keys: np.ndarray) -> Lookup:
    """A lookup that can only say `may_hold`."""
    lookup = Lookup(_empty_filter(len(keys)), np.zeros(2, np.uint32), np.empty((0, 2), np.int64))
    _fill(keys, np.empty(0, np.int64), lookup)
    return lookup


def _empty_filter(keys: int) -> np.ndarray:
    """A word for each key while that fits the cache, and one for every five beyond."""
    return np.zeros(max(keys // 5, min(keys, CACHED_WORDS), 1024), np.uint64)


def find_all(lookup: Lookup, keys: np.ndarray) -> np.ndarray:
    """A value for each key, or -1."""
    values = np.empty(len(keys), np.int32)
    _find_all(frozen(lookup), keys, values)
    return values


def tally(keys: np.ndarray, owners: np.ndarray, holders: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """For each key: how many owners have it, and whether this is its holder's first, or else its owner's.

    Equal owners must be adjacent, and so must equal holders.
    """
    ordered = np.sort(keys)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    repeated = repeated[np.diff(repeated, prepend=~repeated[:1]) != 0]
    ids = find_all(build_lookup(repeated, np.arange(len(repeated))), keys)
    fresh = np.ones(len(keys), bool)

    def count(by: np.ndarray) -> np.ndarray:
        counts, last = np.zeros(len(repeated) + 1, np.int32), np.full(len(repeated), np.iinfo(np.int64).min)
        _count_owners(ids, np.ascontiguousarray(by, np.int32), counts, last, fresh)
        counts[-1] = 1
        return counts

    counts = count(owners)
    if holders is not None:
        count(holders)
    return counts[ids], fresh


def sums(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The sum of each stretch, rounded so that equal stretches compare equal."""
    totals = np.zeros(len(starts))
    _add_up(values.astype(np.float32, copy=False), np.ascontiguousarray(starts), np.ascontiguousarray(ends), totals)
    return np.round(totals, 3)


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


@kernel
def _roll(hashes: np.ndarray, groups: np.ndarray, size: int, expired: np.uint64, keys: np.ndarray) -> None:
    key = unsigned(0)
    for at in range(len(hashes)):
        key = key * ROLL + hashes[at] - (hashes[at - size] * expired if at >= size else unsigned(0))
        if at + 1 >= size and groups[at + 1 - size] == groups[at]:
            keys[at + 1 - size] = key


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
    for at in range(len(values) - 1, -1, -1):
        prefetch_bucket(lookup, keys[max(at - 2 * AHEAD, 0)])
        prefetch(lookup.entries, 2 * signed(starts[_place(keys[max(at - AHEAD, 0)], len(starts) - 1)]) - 2)
        place = _place(keys[at], len(starts) - 1)
        starts[place] -= 1
        lookup.entries[starts[place], 0] = keys[at]
        lookup.entries[starts[place], 1] = values[at]


@kernel
def _find_all(lookup: Lookup, keys: np.ndarray, values: np.ndarray) -> None:
    for at in range(len(keys)):
        prefetch_filter(lookup, keys[min(at + _FAR_AHEAD, len(keys) - 1)])
        values[at] = may_hold(lookup, keys[at]) - 1
    for at in range(len(keys)):
        if at + 2 * AHEAD < len(keys) and values[at + 2 * AHEAD] == 0:
            prefetch_bucket(lookup, keys[at + 2 * AHEAD])
        if at + AHEAD < len(keys) and values[at + AHEAD] == 0:
            prefetch_entries(lookup, keys[at + AHEAD])
        if values[at] == 0:
            values[at] = find(lookup, keys[at])


@kernel
def _add_up(values: np.ndarray, starts: np.ndarray, ends: np.ndarray, totals: np.ndarray) -> None:
    for number in range(len(totals)):
        total = 0.0
        for at in range(starts[number], ends[number]):
            total += values[unsigned(at)]
        totals[number] = total


@kernel
def _count_owners(ids: np.ndarray, owners: np.ndarray, counts: np.ndarray, last: np.ndarray, fresh: np.ndarray) -> None:
    for at in range(len(ids)):
        if ids[at] >= 0:
            fresh[at] = last[ids[at]] != owners[at]
            counts[ids[at]] += fresh[at]
            last[ids[at]] = owners[at]
