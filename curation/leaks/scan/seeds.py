"""Runs of three words that say where in a row to look for which part, with a fingerprint of the words around them."""

from typing import NamedTuple

import numpy as np

from curation.leaks.scan.lookup import (
    AHEAD,
    Lookup,
    bucket,
    build_lookup,
    prefetch_bucket,
    prefetch_entries,
    run_key,
    run_keys,
    sifter,
    tally,
)
from curation.text.jit import frozen, inline, kernel, signed, unsigned
from curation.text.vectors import count_bits, prefetch
from curation.text.words import BASE

SEED_WORDS = 3
LEAD = np.dtype([("part", np.int32), ("i", np.int32), ("j", np.int32)])  # The seed is at word i, and the row's at j.

_seed_key, _sift = run_key(SEED_WORDS), sifter(SEED_WORDS, 1)
_NEIGHBOURS = 4
_SUPPORT_BITS, _PART_SHIFT = 3, 35
# A seed must weigh this much, and be in no more questions than this. A part with plenty keeps only its very own.
_MASS, _CROWD, _CHOICE_MASS, _PLENTY = 1.2, 8, 1.5, 10
_WORDS_A_STRIDE, _LONGEST_STRIDE = 1_500_000, 3  # In a large benchmark, such parts keep every second or third.
_SUPPORT, _SUPPORT_SHARE, _LONG, _VERY_LONG = 3, 0.6, 40, 200  # Neighbours that must agree, and sizes in words.
_BYTE, _SIDE, _LOW_BITS = 8, 8 * _NEIGHBOURS, 0x7F7F7F7F7F7F7F7F


class Seeds(NamedTuple):
    lookup: Lookup  # To the bits of: a part, a position in the benchmark's words, how many neighbours must agree.
    neighbours: np.ndarray  # By entry: a byte for each of the four words on either side.


def build_seeds(hashes: np.ndarray, weights: np.ndarray, parts: np.ndarray, questions: np.ndarray) -> Seeds:
    """`questions` goes by part. The parts of one question do not crowd each other's seeds out."""
    steps, numbers = np.zeros(len(hashes) + 1, np.int32), np.arange(1, len(parts) + 1, dtype=np.int32)
    steps[parts["start"]] += numbers
    steps[parts["end"]] -= numbers
    part_of = np.cumsum(steps[:-1], dtype=np.int32) - 1
    keys = run_keys(hashes, part_of, SEED_WORDS)
    crowd, fresh = tally(keys, np.r_[questions, -1].astype(np.int32)[part_of], part_of)
    values = np.empty(len(keys), np.int64)
    stride = min(1 + len(keys) // _WORDS_A_STRIDE, _LONGEST_STRIDE)
    values = values[: _choose(weights, parts, crowd, fresh, stride, values)]
    lookup = build_lookup(keys[(values >> _SUPPORT_BITS).astype(np.uint32)], values)
    seeds = Seeds(lookup, np.empty(len(values), np.int64))
    _note_neighbours(frozen(hashes), seeds)
    return seeds


def find_leads(seeds: Seeds, hashes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The seeds that the rows have, with enough of their neighbours, in order of position."""
    hits, room = np.empty(len(hashes), np.int32), len(hashes) // 2
    while (count := _find_leads(seeds, hashes, offsets, hits, leads := np.empty(room, LEAD))) > room:
        room = count
    return leads[:count]


@kernel
def _find_leads(seeds: Seeds, hashes: np.ndarray, offsets: np.ndarray, hits: np.ndarray, leads: np.ndarray) -> int:
    """The count goes on past the room for them."""
    lookup = seeds.lookup
    count = row = sure_until = sure_shift = signed(0)
    total = _sift(hashes, lookup, hits)
    for hit in range(total):
        if hit + 2 * AHEAD < total:
            prefetch_bucket(lookup, _seed_key(hashes, hits[hit + 2 * AHEAD]))
            prefetch(seeds.neighbours, prefetch_entries(lookup, _seed_key(hashes, hits[hit + AHEAD])))
        j = signed(hits[hit])
        while offsets[row + 1] <= j:
            row += 1
        low, high, key = offsets[row], offsets[row + 1], _seed_key(hashes, j)
        if j + SEED_WORDS > high:
            continue
        for entry in bucket(lookup, key):
            value = lookup.entries[entry, 1]
            if lookup.entries[entry, 0] != signed(key) or (j < sure_until and _position(value) - j == sure_shift):
                continue
            support = _support(seeds.neighbours[entry], hashes, j, low, high)
            if support >= value & (1 << _SUPPORT_BITS) - 1:
                if count < len(leads):
                    lead = leads[count]
                    lead.part, lead.i, lead.j = value >> _PART_SHIFT, _position(value), j
                count += 1
                if support == 2 * _NEIGHBOURS:  # This part's next few seeds would only say the same again.
                    sure_until, sure_shift = j + SEED_WORDS + _NEIGHBOURS, _position(value) - j
    return count


@inline
def _position(value: int) -> int:
    return signed(np.uint32(value >> _SUPPORT_BITS))


@inline
def _support(neighbours: int, hashes: np.ndarray, at: int, low: int, high: int) -> int:
    """How many of a seed's neighbours are in the row, at most a place off."""
    before = _fingerprint(hashes, at - _NEIGHBOURS - 1, _NEIGHBOURS + 2, low, high)
    after = _fingerprint(hashes, at + SEED_WORDS - 1, _NEIGHBOURS + 2, low, high)
    differing = -1
    for shift in range(0, 3 * _BYTE, _BYTE):
        changed = neighbours ^ (before >> shift & (1 << _SIDE) - 1 | after >> shift << _SIDE)
        differing &= (changed & _LOW_BITS) + _LOW_BITS | changed  # The top bit of each byte that is not zero.
    return count_bits(~differing & ~_LOW_BITS)


@inline
def _fingerprint(hashes: np.ndarray, start: int, size: int, low: int, high: int) -> int:
    packed = 0
    for step in range(size):
        if low <= start + step < high:
            packed |= (signed(hashes[unsigned(start + step)]) * BASE >> 24 & 0xFF) << _BYTE * step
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
                support = min(_SUPPORT + (size > _LONG) + (size > _VERY_LONG), int(room * _SUPPORT_SHARE))
                values[count] = number << _PART_SHIFT | at << _SUPPORT_BITS | support
                count, due = count + 1, at + step
    return count


@kernel
def _note_neighbours(hashes: np.ndarray, seeds: Seeds) -> None:
    count, size = len(seeds.neighbours), len(hashes)
    for entry in range(count):
        prefetch(hashes, _position(seeds.lookup.entries[min(entry + 2 * AHEAD, count - 1), 1]))
        at = _position(seeds.lookup.entries[entry, 1])
        before = _fingerprint(hashes, at - _NEIGHBOURS, _NEIGHBOURS, 0, size)
        seeds.neighbours[entry] = before | _fingerprint(hashes, at + SEED_WORDS, _NEIGHBOURS, 0, size) << _SIDE
