"""A row's paragraphs and fields, whose MinHash bands are looked up together so that the waits for memory overlap."""

from typing import NamedTuple

import numpy as np

from curation.leaks.scan.lookup import (
    CACHED_WORDS,
    Lookup,
    find,
    may_hold,
    prefetch_bucket,
    prefetch_entries,
    prefetch_filter,
)
from curation.leaks.scan.sketch import BANDS, PERMUTATIONS, band_key
from curation.text.jit import inline, signed
from curation.text.vectors import lowest_bit, prefetch

QUEUE_ROOM = 32


class Queue(NamedTuple):
    """Arrays by passage."""

    spans: np.ndarray  # Its first word, and the one after its last.
    signatures: np.ndarray
    keys: np.ndarray  # By band.
    passed: np.ndarray  # A bit for each band that the benchmark may have.


def make_queue() -> Queue:
    signatures, keys = np.empty((QUEUE_ROOM, PERMUTATIONS), np.uint32), np.empty((QUEUE_ROOM, BANDS), np.uint64)
    return Queue(np.empty((QUEUE_ROOM, 2), np.int64), signatures, keys, np.empty(QUEUE_ROOM, np.int64))


@inline
def enqueue(
    queue: Queue, place: int, start: int, end: int, is_sketched: bool, signature: np.ndarray, bands: Lookup
) -> None:
    queue.spans[place, 0], queue.spans[place, 1], queue.passed[place] = start, end, is_sketched
    if is_sketched:
        for value in range(PERMUTATIONS):
            queue.signatures[place, value] = signature[value]
        for band in range(BANDS):
            queue.keys[place, band] = key = band_key(signature, band)
            if len(bands.filter) > CACHED_WORDS:
                prefetch_filter(bands, key)


@inline
def sift_queue(queue: Queue, count: int, bands: Lookup, digests: np.ndarray) -> None:
    """Mark the bands that pass the filter, and start to load their entries and digests."""
    for place in range(count):
        if queue.passed[place]:
            passed = 0
            for band in range(BANDS):
                passed |= signed(may_hold(bands, queue.keys[place, band])) << band
            queue.passed[place] = passed
            while passed:
                prefetch_bucket(bands, queue.keys[place, lowest_bit(passed)])
                passed &= passed - 1
    for place in range(count):
        passed = queue.passed[place]
        while passed:
            prefetch_entries(bands, queue.keys[place, lowest_bit(passed)])
            passed &= passed - 1
    for place in range(count):
        passed = queue.passed[place]
        while passed:
            prefetch(digests, find(bands, queue.keys[place, lowest_bit(passed)]) * PERMUTATIONS)
            passed &= passed - 1
