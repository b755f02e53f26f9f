"""How well questions can be answered without reading the state. Well above chance means a shortcut to learn."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sources.family import stable_hash
from sources.record import Question, Record, as_text

POSITION, LENGTH, QUESTION = "option position", "option length", "question without its state"
FOLDS = 5
MOST_OPTIONS = 200_000  # Past this many in all, a sample of whole groups is measured.

_WORD = re.compile(r"\w+")
_MOST_WORDS = 64
_STEPS = 30


@dataclass(frozen=True)
class Shortcut:
    guess: str
    accuracy: float
    chance: float
    error: float  # The standard error of `gain`, with groups as the unit.
    questions: int  # How many were measured.

    @property
    def gain(self) -> float:
        return self.accuracy - self.chance


def shortcuts(records: Iterable[Record]) -> list[Shortcut]:
    """Fit each guess on four fifths of the groups and score it on the rest, five times over.

    Pass one family at a time, or a shortcut in one is diluted by the others. The result is empty when there are fewer
    groups of labelled questions than folds.
    """
    groups = _sample(records)
    if len(groups) < FOLDS:
        return []
    questions = [question for group in groups for question in group]
    group_of = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    sizes = np.array([len(question.options) for question in questions])
    right = np.array([key == question.answer for question in questions for key in question.options])
    found = []
    for guess, describe in ((POSITION, _positions), (LENGTH, _lengths), (QUESTION, _wordings)):
        options = [option for question in questions for option in describe(question)]
        hits = _cross_validate(*_features(options, guess == QUESTION), sizes, right, group_of % FOLDS)
        gains = hits - 1 / sizes
        error = np.linalg.norm(np.bincount(group_of, gains - gains.mean())) / len(questions)
        found.append(Shortcut(guess, float(hits.mean()), float((1 / sizes).mean()), float(error), len(questions)))
    return found


def _sample(records: Iterable[Record]) -> list[list[Question]]:
    groups: dict[str, list[Question]] = {}
    for record in records:
        if labelled := [question for question in record.questions.values() if question.answer is not None]:
            groups.setdefault(record.group, []).extend(labelled)
    kept: list[list[Question]] = []
    options = 0
    for name in sorted(groups, key=stable_hash):
        if options >= MOST_OPTIONS and len(kept) >= FOLDS:
            break
        kept.append(groups[name])
        options += sum(len(question.options) for question in groups[name])
    return kept


def _texts(question: Question) -> list[str]:
    return [key if about is None else f"{key} {as_text(about)}" for key, about in question.options.items()]


def _positions(question: Question) -> list[tuple[Hashable, ...]]:
    size = len(question.options)
    return [((question.type, size, at), (question.type, "first", at == 0), at == size - 1) for at in range(size)]


def _lengths(question: Question) -> list[tuple[Hashable, ...]]:
    lengths = [len(text) for text in _texts(question)]
    rank = {length: at for at, length in enumerate(sorted(set(lengths)))}
    kind, top = question.type, len(rank) - 1
    return [
        ((kind, top, rank[n]), (kind, "shortest", rank[n] == 0), (kind, "longest", rank[n] == top)) for n in lengths
    ]


def _wordings(question: Question) -> list[tuple[Hashable, ...]]:
    instructions = as_text(question.instructions)
    return [(instructions, key, text) for key, text in zip(question.options, _texts(question), strict=True)]


def _words(instructions: str, key: str, text: str) -> list[Hashable]:
    """The option's words, the question's words paired with its name, and how many words the two share."""
    asked = dict.fromkeys(_WORD.findall(instructions.lower())[:_MOST_WORDS])
    offered = dict.fromkeys(_WORD.findall(text.lower())[:_MOST_WORDS])
    shared = len(asked.keys() & offered.keys())
    return [(key,), (key, instructions, ""), shared, *offered, *[(key, word) for word in asked]]


def _features(options: list[tuple], worded: bool) -> tuple[NDArray, NDArray, NDArray]:
    """Each option's row, and the row and column of each feature. Options that are alike share a row."""
    rows: dict[tuple, int] = {}
    row_of = np.array([rows.setdefault(option, len(rows)) for option in options])
    columns: dict[Hashable, int] = {}
    cells = [[columns.setdefault(f, len(columns)) for f in (_words(*row) if worded else row)] for row in rows]
    return row_of, np.repeat(np.arange(len(rows)), [len(row) for row in cells]), np.concatenate(cells)


def _cross_validate(
    row_of: NDArray, rows: NDArray, columns: NDArray, sizes: NDArray, right: NDArray, fold_of: NDArray
) -> NDArray:
    """Each question's credit under a softmax over its options, fitted by AdaGrad with the question's fold left out."""
    from scipy.sparse import csr_array

    features = csr_array((np.ones(len(rows)), (rows, columns)))
    gather = csr_array((np.ones(len(row_of)), (row_of, np.arange(len(row_of)))))
    starts, option_fold = np.cumsum(sizes) - sizes, np.repeat(fold_of, sizes)
    fitted = option_fold[:, None] != np.arange(FOLDS)
    weights = np.zeros((features.shape[1], FOLDS))
    squares = np.ones_like(weights)
    for _ in range(_STEPS):
        odds = np.exp(np.clip(features @ weights, -30, 30))[row_of]
        probabilities = odds / np.repeat(np.add.reduceat(odds, starts), sizes, axis=0)
        gradient = features.T @ (gather @ ((probabilities - right[:, None]) * fitted)) + weights
        squares += gradient**2
        weights -= 0.2 * gradient / np.sqrt(squares)
    scores = (features @ weights)[row_of, option_fold]
    # Options that tie share the credit, so that position cannot help the other guesses.
    best = scores >= np.repeat(np.maximum.reduceat(scores, starts), sizes) - 1e-9
    return np.add.reduceat((best & right).astype(float), starts) / np.add.reduceat(best.astype(float), starts)
