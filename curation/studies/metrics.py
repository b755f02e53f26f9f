"""Accuracy, Brier, log-loss and calibration of predictions, by JevBench's definitions."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from curation.studies.jevbench_rules import gold_probabilities
from curation.studies.results import Metric, Scores
from sources.record import Question, Record

METRICS: tuple[Metric, ...] = ("nll", "brier", "accuracy")

FULL_WEIGHT = 20  # A family of fewer questions counts in proportion, or its noise would drown the rest.
_BINS = 10
_SMALLEST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Marks:
    """How each run did on each question. Every array is runs by questions."""

    choice: np.ndarray  # The place of the option picked.
    accuracy: np.ndarray
    brier: np.ndarray
    nll: np.ndarray
    on_answer: np.ndarray  # The probability given to the label.
    confidence: np.ndarray
    deserved: np.ndarray  # The target's weight on the option chosen: 0 or 1 unless the target is soft.
    variation: np.ndarray  # The total variation from the true probabilities, where `AnswerKey.has_gold`.

    def of(self, metric: Metric) -> np.ndarray:
        return getattr(self, metric)


class AnswerKey:
    """The questions of labelled records, in order, as arrays to mark predictions against."""

    def __init__(self, records: Sequence[Record], by_family: bool = True) -> None:
        """With `by_family`, families weigh the same in every score; without it, questions do."""
        self.asked = [(record, name) for record in records for name in record.questions]
        self.rows = [row for row, record in enumerate(records, 1) for _ in record.questions]
        questions = [record.questions[name] for record, name in self.asked]
        self.families = np.array([record.family for record, _ in self.asked], dtype=object)
        levels = (record.meta.get("level") for record, _ in self.asked)
        self.levels = np.array(["" if level is None else str(level) for level in levels], dtype=object)
        self.types = np.array([question.type for question in questions], dtype=object)
        self.family_numbers = _numbered(self.families)
        self.group_numbers = _numbered(record.group for record, _ in self.asked)
        self.answers = np.array([question.keys.index(str(question.answer)) for question in questions])
        self.options = np.array([len(question.options) for question in questions])
        self.targets = padded([question.distribution for question in questions])
        gold = [gold_probabilities(record, record.questions[name]) for record, name in self.asked]
        self.has_gold = np.array([each is not None for each in gold])
        self._gold = padded([each or np.zeros(count) for each, count in zip(gold, self.options, strict=True)])
        self._tie_order = padded([1 + np.argsort(np.argsort(question.keys)[::-1]) for question in questions])
        sizes = Counter(self.families)
        self.weights = np.array([1 / max(sizes[family], FULL_WEIGHT) if by_family else 1.0 for family in self.families])

    def __len__(self) -> int:
        return len(self.asked)

    def question(self, place: int) -> Question:
        record, name = self.asked[place]
        return record.questions[name]

    def within(self, families: Collection[str]) -> np.ndarray:
        return np.array([family in families for family in self.families])

    def mark(self, probabilities: np.ndarray) -> Marks:
        """Mark an array of runs by questions by options, as `padded` makes for one run."""
        confidence = probabilities.max(axis=-1)
        # A tie goes to the label that sorts first.
        choice = np.where(probabilities == confidence[..., None], self._tie_order, 0).argmax(axis=-1)
        return Marks(
            choice=choice,
            accuracy=(choice == self.answers).astype(float),
            brier=((probabilities - self.targets) ** 2).sum(axis=-1),
            nll=-(self.targets * np.log(np.maximum(probabilities, _SMALLEST_PROBABILITY))).sum(axis=-1),
            on_answer=probabilities[:, np.arange(len(self)), self.answers],
            confidence=confidence,
            deserved=self.targets[np.arange(len(self)), choice],
            variation=np.abs(probabilities - self._gold).sum(axis=-1) / 2,
        )

    def chance(self) -> Marks:
        """What an even guess among each question's options scores, in expectation."""
        even = 1 / self.options[None]
        marks = self.mark(padded([np.full(count, 1 / count) for count in self.options])[None])
        return replace(marks, accuracy=even, deserved=even)

    def shares(self, where: np.ndarray | None = None) -> np.ndarray:
        """Each question's weight in a score over the questions that `where` picks. They sum to one."""
        weights = self.weights if where is None else self.weights * where
        return weights / weights.sum()

    def scores(self, marks: Marks, where: np.ndarray | None = None) -> Scores:
        """The mean, over the runs, of each run's scores."""
        shares = self.shares(where)
        _, confidence, deserved = _bin(marks, shares)
        return Scores(
            accuracy=float(np.average(marks.accuracy.mean(axis=0), weights=shares)),  # Exactly 1 when all are right.
            brier=float(marks.brier.mean(axis=0) @ shares),
            nll=float(marks.nll.mean(axis=0) @ shares),
            ece=float(np.abs(confidence - deserved).sum(axis=1).mean()),
            questions=int(np.count_nonzero(shares)),
        )

    def reliability(self, marks: Marks) -> list[tuple[float, float, float]]:
        """The calibration curve: (confidence, accuracy, share of the questions) for each bin that holds any."""
        bins = zip(*(totals.mean(axis=0).tolist() for totals in _bin(marks, self.shares())), strict=True)
        return [(confidence / share, deserved / share, share) for share, confidence, deserved in bins if share]

    def reliability_counts(self, marks: Marks) -> list[int]:
        """How many questions a run has in each bin of `reliability`, on average."""
        return [max(1, round(count)) for count in _bin(marks, np.ones(len(self)))[0].mean(axis=0).tolist() if count]

    def total_variation(self, marks: Marks) -> float | None:
        return float(marks.variation[:, self.has_gold].mean()) if self.has_gold.any() else None


def padded(rows: Sequence[ArrayLike]) -> np.ndarray:
    """One run's probabilities, a row a question, as a matrix filled out with zeros."""
    matrix = np.zeros((len(rows), max(map(np.size, rows))))
    for target, row in zip(matrix, rows, strict=True):
        target[: np.size(row)] = row
    return matrix


def _numbered(names: Iterable[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _bin(marks: Marks, shares: np.ndarray) -> list[np.ndarray]:
    """For each run and confidence bin: the total weight, weighted confidence and weighted correctness."""
    bins = np.minimum((marks.confidence * _BINS).astype(int), _BINS - 1)
    return [
        np.array([np.bincount(run, shares * value, _BINS) for run, value in zip(bins, values, strict=True)])
        for values in (np.ones_like(marks.confidence), marks.confidence, marks.deserved)
    ]
