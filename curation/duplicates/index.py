"""Rows that later rows are matched against."""

import numpy as np

from curation.duplicates.functions import hash_functions
from curation.duplicates.hashing import table_size
from curation.duplicates.matching import BUCKET, MOST_PROVED, NONE, Buckets, Matches, Rows, Rule, file_rows, match
from curation.duplicates.settings import THRESHOLD
from curation.duplicates.sketch import NO_STOCK, sketch
from curation.duplicates.words import Texts


def rule_for(threshold: float | None, across_tags: bool = False) -> Rule:
    """With no threshold nothing repeats. However high it is, rows that are alike by the usual one are still noticed."""
    return Rule(np.inf if threshold is None else float(threshold), alike_from(threshold), across_tags, True)


def alike_from(threshold: float | None) -> float:
    return float(min(threshold or THRESHOLD, THRESHOLD))


def keyed(texts: Texts, stock: np.ndarray, groups: np.ndarray, tags: np.ndarray, threshold: float | None) -> Rows:
    sketches = sketch(texts, hash_functions(alike_from(threshold)), stock)
    # One more key for the exact words, so that a copy is found however crowded its buckets are.
    keys = np.column_stack([sketches.bands, (sketches.digests >> 32).astype(np.uint32)])
    return Rows(texts, stock, keys, groups.astype(np.int64), tags.astype(np.int64))


class Index:
    def __init__(self, rows: Rows) -> None:
        self.rows, self._count = rows, rows.texts.rows
        self._longest = int(np.diff(rows.texts.offsets).max(initial=0))
        self._make_buckets(np.empty(0, np.int64))

    def append(self, more: Rows) -> np.ndarray:
        """Take in rows with no stock text, and give their numbers. They are not filed yet."""
        rows, first, last = self.rows, self._count, self._count + more.texts.rows
        end, room = rows.texts.offsets[first], len(rows.keys)
        texts = Texts(
            _placed(rows.texts.words, end, more.texts.words),
            _placed(rows.texts.offsets, first, more.texts.offsets + end),
        )
        columns = zip((rows.keys, rows.groups, rows.tags), (more.keys, more.groups, more.tags), strict=True)
        self.rows, self._count = Rows(texts, NO_STOCK, *(_placed(held, first, new) for held, new in columns)), last
        self._longest = max(self._longest, int(np.diff(more.texts.offsets).max(initial=0)))
        if len(self.rows.keys) > room:
            self._make_buckets(np.flatnonzero(self._buckets.filed))
        return np.arange(first, last)

    def match(self, order: np.ndarray, rule: Rule, bounds: np.ndarray | None = None) -> Matches:
        """Match each row in `order` against those filed before it. Rows between two `bounds` are filed as one."""
        count, size = len(order), table_size(2 * self._longest)
        found = Matches(np.full(count, NONE), np.zeros(count), np.full((count, MOST_PROVED), NONE, np.int32))
        bounds = np.arange(count + 1) if bounds is None else bounds
        candidates = np.empty(BUCKET * self.rows.keys.shape[1] + 1, np.int64)
        scratch = candidates, self._votes, np.empty(size, np.int64), np.empty(size, bool)
        match(self.rows, self._buckets, order.astype(np.int64), bounds, rule, found, *scratch)
        return found

    def file(self, numbers: np.ndarray) -> None:
        if len(numbers):
            file_rows(self.rows, self._buckets, numbers)

    def _make_buckets(self, filed: np.ndarray) -> None:
        rows, entries = len(self.rows.keys), self.rows.keys.size
        kind = np.int32 if entries < 1 << 31 else np.int64
        slots = np.full(table_size(entries // 4), NONE, kind)
        self._buckets = Buckets(slots, np.empty(entries, kind), np.zeros(rows, bool))
        self._votes = np.zeros(rows, np.uint8)
        self.file(filed)


def _placed(held: np.ndarray, at: int, new: np.ndarray) -> np.ndarray:
    """`held` with `new` written from `at` on, in a larger array if it needs one."""
    if at + len(new) > len(held):
        larger = np.zeros((3 * (at + len(new)) // 2, *held.shape[1:]), held.dtype)
        larger[:at] = held[:at]
        held = larger
    held[at : at + len(new)] = new
    return held
