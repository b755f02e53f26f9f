"""The two detectors. Word runs find an item anywhere in a row; MinHash finds a paragraph of mostly the same words."""

from typing import NamedTuple

import numpy as np

from curation.leaks.align import Scratch, is_promising, make_scratch, match_bag, match_share, match_whole
from curation.leaks.index import RUN_WORDS, Index
from curation.leaks.lookup import (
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
from curation.leaks.seeds import SEED_WORDS, look_ahead, supported_place
from curation.leaks.sketch import BANDS, PERMUTATIONS, band_key, is_alike, letters_key, sign
from curation.text.jit import helper, inline, is_cached, kernel, signed, unsigned
from curation.text.minhash import EMPTY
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
        work = _Work(np.empty(room, MATCH), np.zeros(1, np.int64), state, signatures, make_scratch(index.longest))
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


@helper
def _follow_seed(
    index: Index, i: int, words: Words, j: int, row: int, low: int, high: int, work: _Work
) -> tuple[int, int]:
    """Verify the part that word i is in. Returns the stretch that is an exact copy of it, where no rival can win."""
    number = signed(index.part_of[i])
    if j < work.state[number, _FOUND_UNTIL] or j < work.state[number, _QUIET_UNTIL]:
        return 0, 0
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
def _match_passage(
    index: Index, words: Words, start: int, end: int, signature: np.ndarray, row: int, high: int, work: _Work
) -> None:
    """Compare a paragraph or a field with the parts that have its letters, or a band of its signature."""
    item, weights, scratch, state = index.words, index.weights, work.scratch, work.state
    if end - start <= _SHORT_WORDS:
        key = letters_key(words, start, end)
        for entry in bucket(index.wholes, key) if may_hold(index.wholes, key) else range(signed(0)):
            number = index.wholes.entries[entry, 1]
            if index.wholes.entries[entry, 0] == signed(key) and start >= state[number, _FOUND_UNTIL]:
                part = index.parts[number]
                score, _, _ = match_whole(item, weights, part, part.start, words, start, start, end, scratch)
                _record(work, row, high, number, score, start, end, 0)
    if not _SKETCH_WORDS <= end - start <= 2 * index.longest:
        return
    for band in range(BANDS):
        prefetch_bucket(index.bands, band_key(signature, band))
    for band in range(BANDS):
        key = band_key(signature, band)
        for entry in bucket(index.bands, key) if may_hold(index.bands, key) else range(signed(0)):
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
def _may_match(wholes: Lookup, bands: Lookup, words: Words, start: int, end: int, signature: np.ndarray) -> bool:
    passes = _FEWEST_WORDS <= end - start <= _SHORT_WORDS and may_hold(wholes, letters_key(words, start, end))
    if end - start >= _SKETCH_WORDS:
        for band in range(BANDS):
            passes |= may_hold(bands, band_key(signature, band))
    return passes


@kernel
def _detect(index: Index, words: Words, offsets: np.ndarray, hits: np.ndarray, work: _Work) -> None:
    seeds, hashes, paragraph, field = index.seeds, words.hashes, work.signatures[0], work.signatures[1]
    hit = 0
    for row in range(len(offsets) - 1):
        low, high = offsets[row], offsets[row + 1]
        copied_from = copied_until = low
        while hit < len(hits) and hits[hit] < high:
            j = signed(hits[hit])
            hit += 1
            if j + SEED_WORDS > high or j + SEED_WORDS <= copied_until:
                continue
            look_ahead(seeds, hashes, hits, hit)
            key = run_key(hashes, j, SEED_WORDS)
            for entry in bucket(seeds.lookup, key):
                if seeds.lookup.entries[entry, 0] == signed(key):
                    i = supported_place(seeds, entry, hashes, j, low, high)
                    if i >= 0:
                        first, last = _follow_seed(index, i, words, j, row, low, high, work)
                        if last > copied_until:
                            copied_from, copied_until = first, last

        start = field_start = low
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
                is_copy = copied_from <= first and end <= copied_until
                if not is_copy and _may_match(index.wholes, index.bands, words, first, end, signature):
                    _match_passage(index, words, first, end, signature, row, high, work)
            start, field_start = end, end if ends_field else field_start


@inline
def _paragraph_end(flags: np.ndarray, start: int) -> int:
    end = start + 1
    while not flags[unsigned(end)] & PARAGRAPH:
        end += 1
    return end


def is_compiled() -> bool:
    return is_cached(_detect)
