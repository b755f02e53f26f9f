"""One pass over a whole set of records, keeping of each only the few numbers that it is compared by."""

from array import array
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

import numpy as np

from curation.duplicates.fields import other_fields_of_records
from curation.duplicates.functions import hash_functions
from curation.duplicates.holding import holding_pairs
from curation.duplicates.index import alike_from
from curation.duplicates.repeats import Comparison, Repeats, narrow
from curation.duplicates.settings import THRESHOLD
from curation.duplicates.signing import Sketches
from curation.duplicates.sketch import sketch
from curation.duplicates.stock import stock_words
from curation.duplicates.words import Texts, words_of
from sources.record import Question, Record
from sources.sameness import compared_text, folded, wording

_BATCH = 2000
_QUESTIONS_REMEMBERED = 1024


class Survey:
    """Each record comes with a rank. Where records of two ranks are alike, the higher rank is the one to give way.

    Arrays are by place, which is the order in which the records came.
    """

    def __init__(self, ranked: Iterable[tuple[Record, int]], threshold: float | None = THRESHOLD) -> None:
        self.threshold = threshold
        self.group_names: dict[tuple[str, str], int] = {}  # The groups that records name, by family and id.
        self._questions: dict[int, tuple[Question, int, int]] = {}
        words, lengths, ranked = array("I"), array("q", [0]), iter(ranked)
        rows, answers, others = array("q"), array("q"), array("q")
        while batch := list(islice(ranked, _BATCH)):
            texts = [compared_text(record) for record, _ in batch]
            for place, ((record, rank), text) in enumerate(zip(batch, texts, strict=True), len(lengths) - 1):
                self._note(record, place, rank, text, rows, answers)
            others.frombytes(other_fields_of_records([record for record, _ in batch]).tobytes())
            split = words_of(texts)
            words.frombytes(split.words.tobytes())
            lengths.frombytes(np.diff(split.offsets).tobytes())
        self.texts = Texts(np.frombuffer(words, np.uint32), np.cumsum(lengths))
        # A tag is equal for records with the same questions, labels and shorter texts.
        # A record that names no group has its own.
        self.ranks, self.tags, self.groups, self._drawn = np.frombuffer(rows, np.int64).reshape(-1, 4).T
        self.tags += np.frombuffer(others, np.int64)
        # For each labelled question: its record's place, a hash of the state with the question, and one of the label.
        self.answers = np.frombuffer(answers, np.int64).reshape(-1, 3)

    def __len__(self) -> int:
        return self.texts.rows

    @cached_property
    def sketches(self) -> Sketches:
        return sketch(self.texts, hash_functions(alike_from(self.threshold)))

    @cached_property
    def order(self) -> np.ndarray:
        """Of records that repeat each other, the first in this order stays. Reordering a file does not change it."""
        return np.lexsort((self.sketches.digests, self.ranks))

    @cached_property
    def comparison(self) -> Comparison:
        narrowed = narrow(self.sketches, np.diff(self.texts.offsets), self.tags, self.order)
        return Comparison(self.texts, np.arange(len(self)), narrowed, self.sketches, self.tags)

    @cached_property
    def repeats(self) -> Repeats:
        return self.comparison.repeats(self.order, self.groups, self.threshold)

    @cached_property
    def same_words(self) -> np.ndarray:
        """For each record, the first in `order` that has its words."""
        return firsts(self.sketches.digests, self.order)

    @cached_property
    def holding(self) -> np.ndarray:
        """Pairs of records, of which the second holds the text of the first.

        Public and generated families take no part: their groups are known, and their sentences recur by design.
        """
        rows = self.order[(self.same_words[self.order] == self.order) & (self._drawn[self.order] == 0)]
        if len(rows) < 2:
            return np.empty((0, 2), np.int64)
        return holding_pairs(self.texts, stock_words(self.texts, self.comparison.passages), rows)

    def _note(self, record: Record, place: int, rank: int, text: str, rows: array, answers: array) -> None:
        # Python's own hashes differ from run to run, so they are only ever tested for equality.
        state, tag, meta = hash(folded(text)), 0, record.meta
        for question in record.questions.values():
            _, asks, answer = self._questions.get(id(question)) or self._hashed(question)
            tag = hash((tag, asks, answer))
            if question.label is not None:
                answers.extend((place, hash((state, asks)), answer))
        group = -1 - place
        if meta.get("group_id") not in (None, ""):
            group = self.group_names.setdefault((record.family, record.group), len(self.group_names))
        drawn = ("facts" in meta and "domain" in meta) or ("repo" in meta and "revision" in meta)
        rows.extend((rank, tag, group, drawn))

    def _hashed(self, question: Question) -> tuple[Question, int, int]:
        """A table's rows share a few questions. Each is held here, so that its `id` stays its own."""
        if len(self._questions) > _QUESTIONS_REMEMBERED:
            self._questions.clear()
        self._questions[id(question)] = entry = question, hash(wording(question)), hash(question.answer)
        return entry


def firsts(keys: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each place, the first place in `order` that has the same key."""
    _, first, kinds = np.unique(keys[order], return_index=True, return_inverse=True)
    found = np.empty(len(keys), np.int64)
    found[order] = order[first][kinds]
    return found
