"""The two detectors. Word runs find an item anywhere in a row; MinHash finds a paragraph of mostly the same words."""

from typing import NamedTuple

import numpy as np

from curation.leaks.scan.align import Scratch, is_promising, make_scratch, match_bag, match_share, match_whole
from curation.leaks.scan.bands import QUEUE_ROOM, Queue, enqueue, make_queue, sift_queue
from curation.leaks.scan.lookup import (
    AHEAD,
    Lookup,
    bucket,
    find,
    may_hold,
    prefetch_bucket,
    prefetch_entries,
    run_key,
    sift,
)
from curation.leaks.scan.seeds import SEED_WORDS, is_supported, look_ahead, source
from curation.leaks.scan.sketch import PERMUTATIONS, is_alike, letters_key, sign
from curation.leaks.scan.tables import RUN_WORDS, Index
from curation.text.jit import helper, inline, is_cached, kernel, signed, unsigned
from curation.text.minhash import EMPTY
from curation.text.vectors import lowest_bit, prefetch
from curation.text.words import FIELD, PARAGRAPH, Words

DETECTORS = "ngram", "minhash"
MATCH = np.dtype(
    [
        ("row", np.int64),
        ("part", np.int32),
        ("score", np.float32),
        ("start", np.int32),  # The heaviest stretch of agreeing words.
        ("end", np.int32),
        ("detector", np.int32),
    ],
    align=True,
)

_FOUND_UNTIL, _QUIET_UNTIL, _LAST_TRIED = range(3)
_FEWEST_WORDS, _SHORT_WORDS, _SKETCH_WORDS = 2, 12, 7
_RIVALS, _EXACT = 64, 0.9995


class _Work(NamedTuple):
    matches: np.ndarray
    found: np.ndarray  # The count of matches, which goes on past the room for them.
    state: np.ndarray  # For each part, positions that spare it being verified again.
    signatures: np.ndarray  # Of the paragraph and of the field.
    scratch: Scratch
    queue: Queue


def detect(index: Index, words: Words, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matches in order of position, and the benchmark's runs of eight words that occur.

    What is found in a row does not depend on the rows around it.
    """
    hashes = words.hashes[:-1]
    passed = np.empty(len(hashes) + 1, np.int32)
    count = sift(hashes, RUN_WORDS, index.runs, passed)
    runs = passed[: _shared_runs(words, passed[:count], index.runs)].copy()

    hits = passed[: sift(hashes, SEED_WORDS, index.seeds.lookup, passed)]
    room = 2 * len(offsets) + 64
    while True:
        state, signatures = np.zeros((len(index.parts), 3), np.int32), np.empty((2, PERMUTATIONS), np.uint32)
        scratch = make_scratch(index.longest)
        work = _Work(np.empty(room, MATCH), np.zeros(1, np.int64), state, signatures, scratch, make_queue())
        _detect(index, words, offsets, hits, work)
        if work.found[0] <= room:
            return _blame(work.matches[: work.found[0]], index.parts), runs
        room = work.found[0]


def _blame(matches: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Where several items match one passage keep the best, and keep one match for each item in a row."""
    if len(matches) < 2:
        return matches
    matches = matches[np.argsort(matches["start"], kind="stable")]
    stock = parts["stock"][matches["part"]]
    start, end = matches["start"], matches["end"]
    merit = np.round(matches["score"].astype(float), 3) + (end - start) * 1e-12
    beaten = np.zeros(len(matches), bool)
    for gap in range(1, _RIVALS):
        left, right = slice(None, -gap), slice(gap, None)
        overlap = np.minimum(end[left], end[right]) - start[right]
        if not (overlap > 0).any():
            break
        overlap[stock[left] | stock[right]] = 0
        for one, other in ((left, right), (right, left)):
            beaten[one] |= (2 * overlap > end[one] - start[one]) & (merit[other] > merit[one])
    matches, merit, stock = matches[~beaten], merit[~beaten], stock[~beaten]
    blamed = np.where(stock, -1 - matches["part"], parts["item"][matches["part"]])
    order = np.lexsort((-merit, parts["other"][matches["part"]], blamed, matches["row"]))
    is_first = np.r_[True, (np.diff(matches["row"][order]) != 0) | (np.diff(blamed[order]) != 0)]
    return matches[np.sort(order[is_first])]


@kernel
def _shared_runs(words: Words, passed: np.ndarray, runs: Lookup) -> int:
    count = 0
    for number, at in enumerate(passed):
        if number + 2 * AHEAD < len(passed):
            prefetch_bucket(runs, run_key(words.hashes, passed[number + 2 * AHEAD], RUN_WORDS))
            prefetch_entries(runs, run_key(words.hashes, passed[number + AHEAD], RUN_WORDS))
        place = find(runs, run_key(words.hashes, at, RUN_WORDS))
        if place >= 0:
            between = 0
            for following in range(RUN_WORDS - 1):
                between |= words.flags[unsigned(at + 1 + following)]
            passed[count] = place
            count += not between & FIELD
    return count


@inline
def _record(work: _Work, row: int, high: int, part: int, score: float, start: int, end: int, detector: int) -> None:
    if score > 0:
        work.state[part, _FOUND_UNTIL] = high
        if work.found[0] < len(work.matches):
            match = work.matches[work.found[0]]
            match.row, match.part, match.score, match.detector = row, part, score, detector
            match.start, match.end = start, end
        work.found[0] += 1


@inline
def _prefetch_word(index: Index, i: int) -> None:
    """Wait for memory once, and not for each array in turn."""
    prefetch(index.words.hashes, i)
    prefetch(index.words.letters, i)
    prefetch(index.words.lengths, i)
    prefetch(index.words.flags, i)
    prefetch(index.weights, i)


@inline
def _follow_seed(
    index: Index, entry: int, words: Words, j: int, row: int, low: int, high: int, work: _Work
) -> tuple[int, int]:
    """Verify the part that a seed is from. Returns the stretch that is an exact copy of it, where no rival can win."""
    number, i = source(index.seeds, entry)
    if j < work.state[number, _FOUND_UNTIL] or j < work.state[number, _QUIET_UNTIL]:
        return 0, 0
    _prefetch_word(index, i)
    item, weights, part = index.words, index.weights, index.parts[number]
    if part.whole:
        score, start, end = match_whole(item, weights, part, i, words, j, low, high, work.scratch)
    elif is_promising(item, weights, part, i, words, j, low, high, work.scratch):
        size = part.end - part.start
        # The window holds any copy whose seeds fall in the quiet stretch.
        work.state[number, _QUIET_UNTIL] = min(j + size // 2, high)
        first, last = max(low, j - size * 5 // 4 - 4), min(high, j + size * 7 // 4 + 4)
        score, start, end = match_share(item, weights, part, words, first, last, work.scratch)
    else:
        return 0, 0
    _record(work, row, high, number, score, start, end, 0)
    return (start, end) if score > _EXACT and start <= j and not part.stock else (0, 0)


@helper
def _follow_seeds(
    index: Index, words: Words, hits: np.ndarray, hit: int, row: int, low: int, high: int, work: _Work
) -> tuple[int, int, int]:
    """Follow one row's hits. Returns the next row's first, and the last stretch that is an exact copy."""
    seeds, hashes = index.seeds, words.hashes
    copied_from = copied_until = low
    while hit < len(hits) and hits[hit] < high:
        j = signed(hits[hit])
        hit += 1
        if j + SEED_WORDS > high or j + SEED_WORDS <= copied_until:
            continue
        look_ahead(seeds, hashes, hits, hit)
        key = run_key(hashes, j, SEED_WORDS)
        for entry in bucket(seeds.lookup, key):
            if seeds.lookup.entries[entry, 0] == signed(key) and is_supported(seeds, entry, hashes, j, low, high):
                first, last = _follow_seed(index, entry, words, j, row, low, high, work)
                if last > copied_until:
                    copied_from, copied_until = first, last
    return hit, copied_from, copied_until


@inline
def _match_short(index: Index, words: Words, start: int, end: int, row: int, high: int, work: _Work) -> None:
    """Compare a paragraph or a field with the short parts that have its letters."""
    key = letters_key(words, start, end)
    for entry in bucket(index.wholes, key) if may_hold(index.wholes, key) else range(signed(0)):
        number = index.wholes.entries[entry, 1]
        if index.wholes.entries[entry, 0] == signed(key) and start >= work.state[number, _FOUND_UNTIL]:
            item, weights, part = index.words, index.weights, index.parts[number]
            score, _, _ = match_whole(item, weights, part, part.start, words, start, start, end, work.scratch)
            _record(work, row, high, number, score, start, end, 0)


@helper
def _match_band(index: Index, words: Words, place: int, key: np.uint64, row: int, high: int, work: _Work) -> None:
    """Compare a passage of the queue with the parts that have one band of its signature."""
    item, weights, scratch, state = index.words, index.weights, work.scratch, work.state
    start, end, signature = work.queue.spans[place, 0], work.queue.spans[place, 1], work.queue.signatures[place]
    for entry in bucket(index.bands, key):
        number = index.bands.entries[entry, 1]
        if index.bands.entries[entry, 0] != signed(key) or not is_alike(signature, index.digests[number]):
            continue
        part, stamp = index.parts[number], start + end
        is_new = start >= state[number, _FOUND_UNTIL] and state[number, _LAST_TRIED] != stamp
        if not (is_new and 0.5 <= (end - start) / (part.end - part.start) <= 2):
            continue
        state[number, _LAST_TRIED] = stamp
        score, _, _ = match_share(item, weights, part, words, start, end, scratch)
        score = score or match_bag(item, weights, part, words, start, end, scratch)
        _record(work, row, high, number, score, start, end, 1)


@inline
def _match_queue(index: Index, words: Words, count: int, row: int, high: int, work: _Work) -> None:
    queue = work.queue
    sift_queue(queue, count, index.bands)
    for place in range(count):
        start, end, passed = queue.spans[place, 0], queue.spans[place, 1], queue.passed[place]
        if _FEWEST_WORDS <= end - start <= _SHORT_WORDS:
            _match_short(index, words, start, end, row, high, work)
        while passed:
            _match_band(index, words, place, queue.keys[place, lowest_bit(passed)], row, high, work)
            passed &= passed - 1


@kernel
def _detect(index: Index, words: Words, offsets: np.ndarray, hits: np.ndarray, work: _Work) -> None:
    hit, paragraph, field = signed(0), work.signatures[0], work.signatures[1]
    for row in range(len(offsets) - 1):
        low, high = offsets[row], offsets[row + 1]
        hit, copied_from, copied_until = _follow_seeds(index, words, hits, hit, row, low, high, work)
        start = field_start = low
        queued = signed(0)
        while start < high:
            end = _paragraph_end(words.flags, start)
            ends_field = words.flags[end] & FIELD > 0
            if end - start >= _SKETCH_WORDS or start > field_start or not ends_field:
                sign(words, start, end, paragraph)
                is_first = np.uint32(EMPTY * (start == field_start))
                for place in range(PERMUTATIONS):
                    field[place] = min(field[place] | is_first, paragraph[place])
            for whole_field in range(1 + (ends_field and field_start < start)):
                first, signature = (field_start, field) if whole_field else (start, paragraph)
                if first < copied_from or end > copied_until:
                    is_sketched = _SKETCH_WORDS <= end - first <= 2 * index.longest
                    enqueue(work.queue, queued, first, end, is_sketched, signature, index.bands)
                    queued += 1
            if end == high or queued + 2 > QUEUE_ROOM:
                _match_queue(index, words, queued, row, high, work)
                queued = 0
            start, field_start = end, end if ends_field else field_start


@inline
def _paragraph_end(flags: np.ndarray, start: int) -> int:
    end = start + 1
    while not flags[unsigned(end)] & PARAGRAPH:
        end += 1
    return end


def is_compiled() -> bool:
    return is_cached(_detect)
