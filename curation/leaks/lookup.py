"""Hashes of word runs, and tables of them that compiled code can read."""

from typing import NamedTuple

import numpy as np

from curation.text.jit import inline, kernel

ROLL = np.uint64(0x9E3779B97F4A7C15)
_SPREAD = np.uint64(0xD6E8FEB86659FD93)
_ONE, _SIX_BITS, _HALF = np.uint64(1), np.uint64(63), np.uint64(32)


class Lookup(NamedTuple):
    """From a 64-bit key to any number of integers. A Bloom filter small enough for the cache turns most keys away."""

    filter: np.ndarray
    starts: np.ndarray  # Where each bucket starts in `entries`.
    entries: np.ndarray  # Rows of (key, value).


def run_keys(hashes: np.ndarray, size: int) -> np.ndarray:
    """The key of the `size` words from each position. Those that pass the end of a text are meaningless."""
    keys = np.zeros(len(hashes), np.uint64)
    _roll(hashes, size, keys)
    return keys


def build_lookup(keys: np.ndarray, values: np.ndarray) -> Lookup:
    lookup = Lookup(
        np.zeros(max(len(keys) // 4, min(len(keys), 1 << 14), 1024), np.uint64),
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


def tally(keys: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each key: where it first occurs, how many owners have it, and whether this is its owner's first.

    Equal owners must be adjacent.
    """
    first, fresh = np.empty(len(keys), np.int32), np.empty(len(keys), bool)
    owners = owners.astype(np.int32)
    _tally(keys, owners, np.full(2 * len(keys) + 1, -1, np.int32), owners.copy(), first, fresh)
    return first, np.bincount(first[fresh], minlength=len(keys)).astype(np.int32)[first], fresh


@inline
def _place(key: np.uint64, size: int) -> np.uint64:
    return ((key * _SPREAD) >> _HALF) * np.uint64(size) >> _HALF


@inline
def _bits(key: np.uint64) -> np.uint64:
    spread = key * _SPREAD
    return _ONE << (spread >> np.uint64(26) & _SIX_BITS) | _ONE << (spread >> np.uint64(20) & _SIX_BITS)


@inline
def may_hold(lookup: Lookup, key: np.uint64) -> bool:
    return lookup.filter[_place(key, len(lookup.filter))] & _bits(key) == _bits(key)


@inline
def bucket(lookup: Lookup, key: np.uint64) -> range:
    """The entries among which the key's are."""
    place = np.int64(_place(key, len(lookup.starts) - 1))
    return range(np.int64(lookup.starts[place]), np.int64(lookup.starts[place + 1]))


@inline
def find(lookup: Lookup, key: np.uint64) -> int:
    for entry in bucket(lookup, key):
        if lookup.entries[entry, 0] == np.int64(key):
            return lookup.entries[entry, 1]
    return -1


@inline
def run_key(hashes: np.ndarray, start: int, size: int) -> np.uint64:
    key = np.uint64(0)
    for at in range(start, start + size):
        key = key * ROLL + np.uint64(hashes[np.uint64(at)])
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
    key, oldest, count = run_key(hashes, 0, size - 1), _power(size), np.uint64(0)
    for at in range(len(hashes) - size + 1):
        key = key * ROLL + np.uint64(hashes[np.uint64(at + size - 1)])
        passed[count] = at
        count += np.uint64(may_hold(lookup, key))
        key -= np.uint64(hashes[np.uint64(at)]) * oldest
    return np.int64(count)


@kernel
def _roll(hashes: np.ndarray, size: int, keys: np.ndarray) -> None:
    for at in range(len(hashes) - size + 1):
        keys[at] = run_key(hashes, at, size)


@kernel
def _fill(keys: np.ndarray, values: np.ndarray, lookup: Lookup) -> None:
    starts = lookup.starts
    for key in keys:
        lookup.filter[_place(key, len(lookup.filter))] |= _bits(key)
        starts[_place(key, len(starts) - 1)] += 1
    for place in range(1, len(starts)):
        starts[place] += starts[place - 1]
    for at in range(len(keys) - 1, -1, -1):
        place = _place(keys[at], len(starts) - 1)
        starts[place] -= 1
        lookup.entries[starts[place], 0] = keys[at]
        lookup.entries[starts[place], 1] = values[at]


@kernel
def _find_all(lookup: Lookup, keys: np.ndarray, values: np.ndarray) -> None:
    for at in range(len(keys)):
        values[at] = find(lookup, keys[at]) if may_hold(lookup, keys[at]) else -1


@kernel
def _tally(
    keys: np.ndarray, owners: np.ndarray, slots: np.ndarray, last: np.ndarray, first: np.ndarray, fresh: np.ndarray
) -> None:
    for at in range(len(keys)):
        slot = np.int64(_place(keys[at], len(slots)))
        while slots[slot] >= 0 and keys[slots[slot]] != keys[at]:
            slot = slot + 1 if slot + 1 < len(slots) else 0
        if slots[slot] < 0:
            slots[slot] = at
        first[at] = slots[slot]
        fresh[at] = first[at] == at or last[first[at]] != owners[at]
        last[first[at]] = owners[at]
