"""Which rows of a whole set repeat others. Sketches narrow the set to a few suspects, and only those are compared."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from curation.duplicates.index import Index, keyed, rule_for
from curation.duplicates.matching import NONE, Rows
from curation.duplicates.signing import Sketches
from curation.duplicates.sketch import sharing_a_band
from curation.duplicates.stock import STOCK_ROWS, find_stock, stock_words
from curation.duplicates.words import MIXER, Texts
from curation.engines.local import LocalEngine

_WORDS_AT_ONCE = 1 << 19  # Stock text is looked for in this many words at a time.


class Narrowed(NamedTuple):
    """By row."""

    first: (
        np.ndarray
    )  # The first row, in the order of preference, with the same words and tag. Most rows are their own.
    suspect: np.ndarray  # Whether it is such a first row, and shares a band with another.
    crowded: np.ndarray  # Whether it shares one with so many that they may be alike through stock text.
    sampled: np.ndarray  # A sample of all rows, for stock text that too few of the suspects hold.

    @property
    def needed(self) -> np.ndarray:
        """The rows whose words `Comparison` reads."""
        return np.flatnonzero(self.suspect | self.sampled)


class Repeats(NamedTuple):
    repeated: np.ndarray  # By row: the row that it repeats, which stays, or NONE.
    similarity: np.ndarray
    exact: np.ndarray
    alike: np.ndarray  # Pairs of rows that are alike, though neither goes for the other.


def narrow(sketches: Sketches, lengths: np.ndarray, tags: np.ndarray, order: np.ndarray) -> Narrowed:
    """Only the rows in `order` take part, and of two that are alike the earlier one stays."""
    order = order[lengths[order] > 0]
    first = np.arange(len(lengths))
    _, firsts, kinds = np.unique((sketches.digests + tags * MIXER)[order], return_index=True, return_inverse=True)
    distinct = order[firsts]
    first[order] = distinct[kinds]
    distinct.sort()
    suspect, crowded = sharing_a_band(sketches.bands, distinct, 2, STOCK_ROWS)
    # Twice the share that the sample needs is enough to choose it from, and spares sorting the rest.
    share, sampled = 2 * _WORDS_AT_ONCE / max(1, lengths[distinct].sum()), np.zeros(len(lengths), bool)
    shuffled = _shuffled(distinct[sketches.digests[distinct] / 2**64 + 0.5 <= share], sketches)
    sampled[shuffled[np.cumsum(lengths[shuffled]) <= _WORDS_AT_ONCE]] = True
    return Narrowed(first, suspect, crowded, sampled)


class Comparison:
    """The suspects' own text. `texts` holds the words of the rows that `held` numbers, in rising order."""

    def __init__(
        self, texts: Texts, held: np.ndarray, narrowed: Narrowed, sketches: Sketches, tags: np.ndarray
    ) -> None:
        self._texts, self._held, self.narrowed, self._sketches, self._tags = texts, held, narrowed, sketches, tags

    @cached_property
    def passages(self) -> list[np.ndarray]:
        """The stock passages."""
        tags = self._tags[self._held]
        return list(LocalEngine().map(partial(find_stock, self._texts, tags), self._batches()))

    def rows(self, which: np.ndarray, groups: np.ndarray, tags: np.ndarray, threshold: float | None) -> Rows:
        """Some of the rows, ready for an `Index`. `groups` and `tags` are for those rows."""
        texts = self._texts.take(np.searchsorted(self._held, which))
        return keyed(texts, stock_words(texts, self.passages), groups, tags, threshold)

    def repeats(self, order: np.ndarray, groups: np.ndarray, threshold: float | None) -> Repeats:
        """`order` is the one that narrowed the rows."""
        first, count = self.narrowed.first, len(self.narrowed.first)
        suspects = order[self.narrowed.suspect[order]]
        index = Index(self.rows(suspects, groups[suspects], self._tags[suspects], threshold))
        found = index.match(np.arange(len(suspects)), rule_for(threshold))
        repeated, similarity = np.full(count, NONE), np.ones(count)
        gone = found.repeated != NONE
        repeated[suspects[gone]], similarity[suspects[gone]] = suspects[found.repeated[gone]], found.similarity[gone]
        if threshold is not None:
            copies = np.flatnonzero(first != np.arange(count))
            theirs = repeated[first[copies]]
            repeated[copies] = np.where(theirs == NONE, first[copies], theirs)
            similarity[copies] = similarity[first[copies]]
        later, column = np.nonzero((found.alike != NONE) & ~gone[:, None])
        alike = np.column_stack([suspects[later], suspects[found.alike[later, column]]])
        digests = self._sketches.digests
        return Repeats(repeated, similarity, digests == digests[repeated], alike)

    def _batches(self) -> Iterator[np.ndarray]:
        sampled, crowded = self.narrowed.sampled, self.narrowed.crowded
        yield np.searchsorted(self._held, _shuffled(np.flatnonzero(sampled), self._sketches))
        if (crowded & ~sampled).any():
            rows = _shuffled(np.flatnonzero(crowded), self._sketches)
            rows = np.searchsorted(self._held, rows[np.argsort(self._sketches.lowest[rows], kind="stable")])
            batch = np.cumsum(self._texts.offsets[rows + 1] - self._texts.offsets[rows]) // _WORDS_AT_ONCE
            yield from np.split(rows, np.flatnonzero(np.diff(batch)) + 1)


def _shuffled(rows: np.ndarray, sketches: Sketches) -> np.ndarray:
    """In an order that their words alone decide."""
    return rows[np.argsort(sketches.digests[rows], kind="stable")]
