"""The two detectors. Word runs find an item anywhere in a row; MinHash finds a paragraph of mostly the same words."""

from typing import Any, NamedTuple

import numpy as np

from curation.leaks.scan.align import (
    Scratch,
    is_promising,
    is_verbatim,
    make_scratch,
    match_bag,
    match_share,
    match_whole,
)
from curation.leaks.scan.bands import QUEUE_ROOM, Queue, enqueue, make_queue, sift_queue
from curation.leaks.scan.lookup import (
    bucket,
    may_hold,
)
from curation.leaks.scan.seeds import SEED_WORDS
from curation.leaks.scan.sketch import PERMUTATIONS, is_alike, letters_key, sign, sketch_tokens
from curation.leaks.scan.tables import Tables
from curation.text.jit import helper, inline, is_cached, kernel, signed
from curation.text.minhash import EMPTY
from curation.text.vectors import WINDOW, having, lowest_bit, prefetch
from curation.text.words import FIELD, PARAGRAPH, Words

DETECTORS = "ngram", "minhash", "code", "row"
NGRAM, MINHASH, CODE, ROW = range(len(DETECTORS))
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

_FOUND_UNTIL, _QUIET_UNTIL, _LAST_TRIED = range(_STATES := 3)
_LEADS_AHEAD, _SLACK = 6, 4
_FEWEST_WORDS, _SHORT_WORDS, _SKETCH_WORDS = 2, 12, 7
_EXACT = 0.9995


class _Work(NamedTuple):
    matches: np.ndarray
    found: np.ndarray  # The count of matches, which goes on past the room for them.
    state: np.ndarray  # For each part, positions that spare it being verified again.
    signatures: np.ndarray  # Of the paragraph and of the field.
    scratch: Scratch
    queue: Queue


def detect(index: Tables, words: Words, offsets: np.ndarray, leads: np.ndarray) -> np.ndarray:
    tokens, room = sketch_tokens(words), 2 * len(offsets) + 64
    while True:
        state, signatures = np.zeros((len(index.parts), _STATES), np.int32), np.empty((2, PERMUTATIONS), np.uint32)
        scratch = make_scratch(index.longest)
        work = _Work(np.empty(room, MATCH), np.zeros(1, np.int64), state, signatures, scratch, make_queue())
        _detect(index, words, tokens, offsets, leads, work)
        if work.found[0] <= room:
            return work.matches[: work.found[0]]
        room = work.found[0]


@inline
def _settled_until(part: Any, end: int, high: int) -> int:
    """One match in a row is enough, unless its formula may yet turn out to be another."""
    return end if part.formula else high


@inline
def _record(work: _Work, row: int, until: int, part: int, score: float, start: int, end: int, detector: int) -> None:
    if score > 0:
        work.state[part, _FOUND_UNTIL] = until
        if work.found[0] < len(work.matches):
            match = work.matches[work.found[0]]
            match.row, match.part, match.score, match.detector = row, part, score, detector
            match.start, match.end = start, end
        work.found[0] += 1


@inline
def _follow_leads(
    index: Tables, words: Words, leads: np.ndarray, lead: int, row: int, low: int, high: int, work: _Work
) -> tuple[int, int, int]:
    """Verify one row's leads. Returns the next row's first, and the last exact copy, in which no rival can win."""
    item, weights, state = index.words, index.weights, work.state
    copied_from = copied_until = low
    while lead < len(leads) and leads[lead].j < high:
        later = leads[min(lead + _LEADS_AHEAD, len(leads) - 1)]
        prefetch(state, later.part * _STATES)
        prefetch(index.parts, later.part)
        prefetch(item.hashes, later.i)
        prefetch(item.letters, later.i)
        prefetch(item.lengths, later.i)
        prefetch(item.flags, later.i)
        prefetch(weights, later.i)
        number, i, j = signed(leads[lead].part), signed(leads[lead].i), signed(leads[lead].j)
        lead += 1
        if j + SEED_WORDS <= copied_until or j < state[number, _FOUND_UNTIL] or j < state[number, _QUIET_UNTIL]:
            continue
        part = index.parts[number]
        if part.whole:
            score, start, end = match_whole(item, weights, part, i, words, j, low, high, work.scratch)
        elif is_verbatim(item, part, words, j - (i - part.start), low, high):
            score, start, end = 1.0, j - (i - part.start), j + (part.end - i)
        elif is_promising(item, weights, part, i, words, j, low, high, work.scratch):
            size = part.end - part.start
            # The window holds any copy whose seeds fall in the quiet stretch.
            state[number, _QUIET_UNTIL] = min(j + size // 2, high)
            first, last = max(low, j - size * 5 // 4 - _SLACK), min(high, j + size * 7 // 4 + _SLACK)
            score, start, end = match_share(item, weights, part, words, first, last, work.scratch)
        else:
            continue
        _record(work, row, _settled_until(part, end, high), number, score, start, end, NGRAM)
        if score > _EXACT and start <= j and end > copied_until and not (part.stock or part.formula):
            copied_from, copied_until = start, end
    return lead, copied_from, copied_until


@inline
def _match_short(index: Tables, words: Words, start: int, end: int, row: int, high: int, work: _Work) -> None:
    """Compare a paragraph or a field with the short parts that have its letters."""
    key = letters_key(words, start, end)
    for entry in bucket(index.wholes, key) if may_hold(index.wholes, key) else range(signed(0)):
        number = index.wholes.entries[entry, 1]
        if index.wholes.entries[entry, 0] == signed(key) and start >= work.state[number, _FOUND_UNTIL]:
            item, weights, part = index.words, index.weights, index.parts[number]
            score, _, _ = match_whole(item, weights, part, part.start, words, start, start, end, work.scratch)
            _record(work, row, _settled_until(part, end, high), number, score, start, end, NGRAM)


@helper
def _match_band(index: Tables, words: Words, place: int, key: np.uint64, row: int, high: int, work: _Work) -> None:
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
        _record(work, row, _settled_until(part, end, high), number, score, start, end, MINHASH)


@inline
def _match_queue(index: Tables, words: Words, count: int, row: int, high: int, work: _Work) -> None:
    queue = work.queue
    sift_queue(queue, count, index.bands, index.digests)
    for place in range(count):
        start, end, passed = queue.spans[place, 0], queue.spans[place, 1], queue.passed[place]
        if _FEWEST_WORDS <= end - start <= _SHORT_WORDS:
            _match_short(index, words, start, end, row, high, work)
        while passed:
            _match_band(index, words, place, queue.keys[place, lowest_bit(passed)], row, high, work)
            passed &= passed - 1


@kernel
def _detect(
    index: Tables, words: Words, tokens: np.ndarray, offsets: np.ndarray, leads: np.ndarray, work: _Work
) -> None:
    lead, paragraph, field = signed(0), work.signatures[0], work.signatures[1]
    for row in range(len(offsets) - 1):
        low, high = offsets[row], offsets[row + 1]
        lead, copied_from, copied_until = _follow_leads(index, words, leads, lead, row, low, high, work)
        start = field_start = low
        queued = signed(0)
        while start < high:
            end = _paragraph_end(words.flags, start)
            ends_field = words.flags[end] & FIELD > 0
            if end - start >= _SKETCH_WORDS or start > field_start or not ends_field:
                sign(words, tokens, start, end, paragraph)
                restart = np.uint32(EMPTY * (start == field_start))
                for place in range(PERMUTATIONS):
                    field[place] = min(np.uint32(field[place] | restart), paragraph[place])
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
    while not having(flags, end, PARAGRAPH):
        end += WINDOW
    return end + lowest_bit(having(flags, end, PARAGRAPH))


def is_compiled() -> bool:
    return is_cached(_detect)
