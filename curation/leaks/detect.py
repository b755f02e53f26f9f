"""The two detectors. Word runs find an item anywhere in a row; MinHash finds a paragraph of mostly the same words."""

from typing import NamedTuple

import numpy as np

from curation.leaks.align import Scratch, make_scratch, match_bag, match_share, match_whole
from curation.leaks.index import NEIGHBOURS, RUN_WORDS, SEED_WORDS, SUPPORT_BITS, Index
from curation.leaks.lookup import Lookup, bucket, find, may_hold, run_key, sift
from curation.leaks.sketch import BANDS, PERMUTATIONS, band_key, letters_key, sign
from curation.text.jit import helper, inline, kernel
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
_RIVALS = 64


class _Work(NamedTuple):
    matches: np.ndarray
    count: np.ndarray  # Of matches, which goes on past the room for them.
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

    hits = passed[: sift(hashes, SEED_WORDS, index.seeds, passed)]
    room = 2 * len(offsets) + 64
    while True:
        state, signatures = np.zeros((len(index.parts), 3), np.int32), np.empty((2, PERMUTATIONS), np.uint32)
        work = _Work(np.empty(room, MATCH), np.zeros(1, np.int64), state, signatures, make_scratch(index.longest))
        _detect(index, words, offsets, hits, work)
        if work.count[0] <= room:
            return _blame(work.matches[: work.count[0]], index.parts), runs
        room = work.count[0]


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
    order = np.lexsort((-merit, blamed, matches["row"]))
    is_first = np.r_[True, (np.diff(matches["row"][order]) != 0) | (np.diff(blamed[order]) != 0)]
    return matches[np.sort(order[is_first])]


@kernel
def _shared_runs(words: Words, passed: np.ndarray, runs: Lookup) -> int:
    count = 0
    for at in passed:
        place = find(runs, run_key(words.hashes, at, RUN_WORDS))
        for following in range(at + 1, at + RUN_WORDS):
            place = -1 if words.flags[following] & FIELD else place
        if place >= 0:
            passed[count] = place
            count += 1
    return count


@inline
def _record(work: _Work, row: int, high: int, part: int, score: float, start: int, end: int, detector: int) -> None:
    if score > 0:
        work.state[part, _FOUND_UNTIL] = high
        if work.count[0] < len(work.matches):
            match = work.matches[work.count[0]]
            match.row, match.part, match.score, match.detector = row, part, score, detector
            match.start, match.end = start, end
        work.count[0] += 1


@inline
def _support(ours: np.ndarray, i: int, theirs: np.ndarray, j: int, low: int, high: int) -> int:
    """How many of the words around a seed are in the row too, at most one place off."""
    agreeing = 0
    for offset in range(-NEIGHBOURS, SEED_WORDS + NEIGHBOURS):
        if 0 <= i + offset < len(ours):
            word, at = ours[np.uint64(i + offset)], j + offset
            first, middle, last = max(at - 1, low), max(at, low), max(at + 1, low)
            agreeing += (
                (word == theirs[np.uint64(min(first, high - 1))])
                | (word == theirs[np.uint64(min(middle, high - 1))])
                | (word == theirs[np.uint64(min(last, high - 1))])
            )
    return agreeing - SEED_WORDS


@inline
def _follow_seed(index: Index, i: int, words: Words, j: int, row: int, low: int, high: int, work: _Work) -> None:
    number = np.int64(index.part_of[i])
    if j < work.state[number, _FOUND_UNTIL] or j < work.state[number, _QUIET_UNTIL]:
        return
    part = index.parts[number]
    if part.whole:
        score, start, end = match_whole(index.words, index.weights, part, i, words, j, low, high, work.scratch)
    else:
        size = part.end - part.start
        # The window holds any copy whose seeds fall in the quiet stretch.
        work.state[number, _QUIET_UNTIL] = min(j + size // 2, high)
        first, last = max(low, j - size * 5 // 4 - 4), min(high, j + size * 7 // 4 + 4)
        score, start, end = match_share(index.words, index.weights, part, words, first, last, work.scratch)
    _record(work, row, high, number, score, start, end, 0)


@helper
def _match_passage(
    index: Index, words: Words, start: int, end: int, signature: np.ndarray, row: int, high: int, work: _Work
) -> None:
    """Compare a paragraph or a field with the parts that have its letters, or a band of its signature."""
    item, weights, scratch, state = index.words, index.weights, work.scratch, work.state
    if end - start <= _SHORT_WORDS:
        key = letters_key(words, start, end)
        for entry in bucket(index.wholes, key) if may_hold(index.wholes, key) else range(np.int64(0)):
            number = index.wholes.entries[entry, 1]
            if index.wholes.entries[entry, 0] == np.int64(key) and start >= state[number, _FOUND_UNTIL]:
                part = index.parts[number]
                score, _, _ = match_whole(item, weights, part, part.start, words, start, start, end, scratch)
                _record(work, row, high, number, score, start, end, 0)
    if not _SKETCH_WORDS <= end - start <= 2 * index.longest:
        return
    for band in range(BANDS):
        key = band_key(signature, band)
        for entry in bucket(index.bands, key) if may_hold(index.bands, key) else range(np.int64(0)):
            number = index.bands.entries[entry, 1]
            if index.bands.entries[entry, 0] != np.int64(key) or start < state[number, _FOUND_UNTIL]:
                continue
            part, stamp = index.parts[number], start + end
            if state[number, _LAST_TRIED] == stamp or not 0.5 <= (end - start) / (part.end - part.start) <= 2:
                continue
            state[number, _LAST_TRIED] = stamp
            score, _, _ = match_share(item, weights, part, words, start, end, scratch)
            score = score or match_bag(item, weights, part, words, start, end, scratch)
            _record(work, row, high, number, score, start, end, 1)


@kernel
def _detect(index: Index, words: Words, offsets: np.ndarray, hits: np.ndarray, work: _Work) -> None:
    seeds, paragraph, field = index.seeds, work.signatures[0], work.signatures[1]
    hit = 0
    for row in range(len(offsets) - 1):
        low, high = offsets[row], offsets[row + 1]
        while hit < len(hits) and hits[hit] < high:
            j = np.int64(hits[hit])
            hit += 1
            key = run_key(words.hashes, j, SEED_WORDS)
            for entry in bucket(seeds, key):
                if seeds.entries[entry, 0] == np.int64(key) and j + SEED_WORDS <= high:
                    i, needed = divmod(seeds.entries[entry, 1], 1 << SUPPORT_BITS)
                    if _support(index.words.hashes, i, words.hashes, j, low, high) >= needed:
                        _follow_seed(index, i, words, j, row, low, high, work)

        start = field_start = low
        for end in range(low + 1, high + 1):
            flags = words.flags[np.uint64(end)]
            if not flags & PARAGRAPH:
                continue
            if end - start >= _SKETCH_WORDS or start > field_start or not flags & FIELD:
                sign(words, start, end, index.permutations, paragraph)
                for place in range(PERMUTATIONS):
                    field[place] = paragraph[place] if start == field_start else min(field[place], paragraph[place])
            if end - start >= _FEWEST_WORDS:
                _match_passage(index, words, start, end, paragraph, row, high, work)
            if flags & FIELD:
                if field_start < start:
                    _match_passage(index, words, field_start, end, field, row, high, work)
                field_start = end
            start = end
