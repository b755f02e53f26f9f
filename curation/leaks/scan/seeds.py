"""Runs of three words that say where in a row to look for which part, with a fingerprint of the words around them."""

from typing import NamedTuple

import numpy as np

from curation.leaks.scan.lookup import (
    AHEAD,
    Lookup,
    build_lookup,
    prefetch_bucket,
    prefetch_entries,
    run_key,
    run_keys,
    tally,
)
from curation.text.jit import inline, kernel, signed, unsigned
from curation.text.vectors import count_bits, prefetch
from curation.text.words import BASE

SEED_WORDS = 3
_NEIGHBOURS = 4
_SUPPORT_BITS, _PART_SHIFT = 3, 35
# A seed must weigh this much, and be in no more parts than this. A part with plenty keeps only its very own.
_MASS, _CROWD, _CHOICE_MASS, _PLENTY = 1.2, 8, 1.5, 10
_WORDS_A_STRIDE, _LONGEST_STRIDE = 1_500_000, 3  # In a large benchmark, such parts keep every second or third.
_LOW_BITS = 0x7F7F7F7F7F7F7F7F


class Seeds(NamedTuple):
    lookup: Lookup  # To the bits of: a part, a position in the benchmark's words, how many neighbours must agree.
    neighbours: np.ndarray  # By entry: a byte for each of the four words on either side.


def build_seeds(hashes: np.ndarray, weights: np.ndarray, parts: np.ndarray, part_of: np.ndarray) -> Seeds:
    keys = run_keys(hashes, part_of, SEED_WORDS)
    crowd, fresh = tally(keys, part_of)
    values = np.empty(len(keys), np.int64)
    stride = min(1 + len(keys) // _WORDS_A_STRIDE, _LONGEST_STRIDE)
    values = values[: _choose(weights, parts, crowd, fresh, stride, values)]
    lookup = build_lookup(keys[(values >> _SUPPORT_BITS).astype(np.uint32)], values)
    seeds = Seeds(lookup, np.empty(len(values), np.int64))
    _note_neighbours(hashes, seeds)
    return seeds


@inline
def look_ahead(seeds: Seeds, hashes: np.ndarray, hits: np.ndarray, hit: int) -> None:
    if hit + 2 * AHEAD < len(hits):
        prefetch_bucket(seeds.lookup, run_key(hashes, hits[hit + 2 * AHEAD], SEED_WORDS))
        prefetch(seeds.neighbours, prefetch_entries(seeds.lookup, run_key(hashes, hits[hit + AHEAD], SEED_WORDS)))


@inline
def source(seeds: Seeds, entry: int) -> tuple[int, int]:
    """The seed's part, and its position in the benchmark's words."""
    value = seeds.lookup.entries[entry, 1]
    return value >> _PART_SHIFT, signed(np.uint32(value >> _SUPPORT_BITS))


@inline
def is_supported(seeds: Seeds, entry: int, hashes: np.ndarray, at: int, low: int, high: int) -> bool:
    """Whether enough of the seed's neighbours are in the row, at most a place off."""
    before = _fingerprint(hashes, at - _NEIGHBOURS - 1, _NEIGHBOURS + 2, low, high)
    after = _fingerprint(hashes, at + SEED_WORDS - 1, _NEIGHBOURS + 2, low, high)
    differing = -1
    for shift in (0, 8, 16):
        changed = seeds.neighbours[entry] ^ (before >> shift & 0xFFFFFFFF | after >> shift << 32)
        differing &= (changed & _LOW_BITS) + _LOW_BITS | changed
    return count_bits(~differing & ~_LOW_BITS) >= seeds.lookup.entries[entry, 1] & (1 << _SUPPORT_BITS) - 1


@inline
def _fingerprint(hashes: np.ndarray, start: int, size: int, low: int, high: int) -> int:
    packed = 0
    for step in range(size):
        if low <= start + step < high:
            packed |= (signed(hashes[unsigned(start + step)]) * BASE >> 24 & 0xFF) << 8 * step
    return packed


@kernel
def _choose(
    weights: np.ndarray, parts: np.ndarray, crowd: np.ndarray, fresh: np.ndarray, stride: int, values: np.ndarray
) -> int:
    count = 0
    for number, part in enumerate(parts):
        last, size = part.end - SEED_WORDS, part.end - part.start
        best, best_merit, choice = part.start, 0.0, 0
        for at in range(part.start, last + 1):
            mass = weights[at] + weights[at + 1] + weights[at + 2]
            choice += crowd[at] == 1 and mass >= _CHOICE_MASS
            if (mass + 0.1) / crowd[at] > best_merit:
                best, best_merit = at, (mass + 0.1) / crowd[at]
        has_plenty = choice >= max(_PLENTY, size // 3)
        least, most, step = (_CHOICE_MASS, 1, stride) if has_plenty else (_MASS, _CROWD, 1)
        due = part.start
        for at in range(part.start, last + 1):
            mass = weights[at] + weights[at + 1] + weights[at + 2]
            if at == best or (at >= due and fresh[at] and mass >= least and crowd[at] <= most):
                # Long parts meet more of their seeds by chance, so they ask for more support.
                room = min(at - part.start, _NEIGHBOURS) + min(last - at, _NEIGHBOURS)
                support = min(3 + (size > 40) + (size > 200), room * 3 // 5)
                values[count] = number << _PART_SHIFT | at << _SUPPORT_BITS | support
                count, due = count + 1, at + step
    return count


@kernel
def _note_neighbours(hashes: np.ndarray, seeds: Seeds) -> None:
    count, size = len(seeds.neighbours), len(hashes)
    for entry in range(count):
        prefetch(hashes, source(seeds, min(entry + 2 * AHEAD, count - 1))[1])
        _, at = source(seeds, entry)
        before = _fingerprint(hashes, at - _NEIGHBOURS, _NEIGHBOURS, 0, size)
        seeds.neighbours[entry] = before | _fingerprint(hashes, at + SEED_WORDS, _NEIGHBOURS, 0, size) << 32
