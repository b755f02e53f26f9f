"""Put records in the order in which they are worth keeping. The best N are the first N, whatever N is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curation.embeddings.features import features_of
from curation.embeddings.store import Embeddings
from curation.labels.judging import judge
from curation.labels.results import FITS_NO_CLASS, WRONG
from curation.labels.tasks import Survey, Task, blocks, state_text, survey, task_of
from curation.selection import cover
from curation.selection.results import IN_TARGET
from curation.selection.target import likeness
from curation.selection.teaching import lessons
from sources.progress import Progress, silent
from sources.record import Record

_FIRST_OF_EACH_CLASS = 3
_FAIR = 0.7  # The chance that the other rows must give to a label, for its row to be worth teaching.
_MOST_TAUGHT, _CANDIDATES = 2000, 6000
_REDUNDANT = 0.03  # A row that adds less than this, of the 1 that a wholly new row would, is nearly a copy.
_SLIGHT_CLASS = 0.1  # Of an even share of the target's weight. A class below it is promised no rows.
_UNLABELLED_AT_ONCE = 50_000
_STAGE = "Choosing rows"


@dataclass(frozen=True)
class Ranking:
    order: np.ndarray  # The places of the records that may be kept, best first.
    left_out: dict[str, np.ndarray]  # The places of the others, by reason.


def rank(
    records: Sequence[Record],
    keep: int,
    embeddings: Embeddings,
    progress: Progress = silent,
    target: Sequence[str] = (),
    *,
    proven: bool = False,
) -> Ranking:
    """Rank labelled records by their first question. Work is spared on the order past the first `keep`."""
    count, found = len(records), survey(records)
    weights, left_out = _towards(records, target, embeddings)
    merits, judgement = weights.clip(0, 1), None if proven else judge(records, embeddings, progress, found=found)
    if judgement:
        merits *= 1 - judgement.worst(judgement.score, count)
        left_out[WRONG] = judgement.worst(judgement.flagged, count)
        left_out[FITS_NO_CLASS] = judgement.worst(judgement.outlier, count)
    usable, reasons = _settled(left_out, count)

    progress(_STAGE, 0, None)
    leads = (np.diff(found.records, prepend=-1) > 0) & usable[found.records]
    tasks = {name: questions[leads[questions]] for name, questions in found.tasks.items()}
    ranker = _Ranker(records, found, embeddings, weights, merits)
    due = np.full(count, np.inf)
    for questions in (questions for questions in tasks.values() if len(questions)):
        # Tasks take turns in proportion to their weight, so that one with many classes crowds no other out.
        places = ranker.covering(questions, promise_all=not target)
        due[places] = (np.arange(len(places)) + 0.5) / weights[places].sum()
    order = np.argsort(due, kind="stable")
    order = order[usable[order]]
    if judgement and not target:
        for task in (task for task in judgement.tasks if task.classes and not task.unjudged):
            ranker.teach(order, keep, tasks[task.name], judgement.ease >= _FAIR)
    return Ranking(order, reasons)


def rank_unlabelled(
    records: Sequence[Record], unsure: np.ndarray, embeddings: Embeddings, target: Sequence[str] = ()
) -> Ranking:
    """Rank records by how much of what a decider is `unsure` about each one stands for."""
    weights, left_out = _towards(records, target, embeddings)
    usable, reasons = _settled(left_out, len(records))
    places, gains = np.flatnonzero(usable), np.zeros(len(records))
    shuffled = np.random.default_rng(0).permutation(places)
    for part in np.array_split(shuffled, -(-len(places) // _UNLABELLED_AT_ONCE)) if len(places) else ():
        blend = _blend([state_text(records[place]) for place in part], embeddings)
        gains[part] = cover.gains(blend, weights[part] * unsure[part], unsure[part] * weights[part].clip(0, 1))
    return Ranking(places[np.argsort(-gains[places], kind="stable")], reasons)


def _towards(
    records: Sequence[Record], target: Sequence[str], embeddings: Embeddings
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    if not target or not records:
        return np.ones(len(records)), {}
    weights, copies = likeness(records, target, embeddings)
    return weights, {IN_TARGET: copies}


def _settled(left_out: dict[str, np.ndarray], count: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Which records may be kept, and the places of the others under the first reason that holds."""
    usable, reasons = np.ones(count, bool), {}
    for reason, out in left_out.items():
        reasons[reason], usable = np.flatnonzero(out & usable), usable & ~out
    return usable, reasons


class _Ranker:
    def __init__(
        self, records: Sequence[Record], found: Survey, embeddings: Embeddings, weights: np.ndarray, merits: np.ndarray
    ) -> None:
        self._records, self._found, self._embeddings = records, found, embeddings
        self._weights, self._merits = weights, merits
        self._gains = np.zeros(len(records))  # What each record adds to the cover of its class.
        self._turns = np.full(len(records), _FIRST_OF_EACH_CLASS)  # Lower for the best few of each class.
        self._novel = np.zeros(len(records), bool)

    def covering(self, questions: np.ndarray, promise_all: bool) -> np.ndarray:
        """The places of one task's records: the best few of each class in turn, and then the rest by gain."""
        weights, by_class = self._weights, defaultdict[str, list[np.ndarray]](list)
        for numbers, task in blocks(self._records, self._found, questions):
            blend, places = _blend(_texts(task), self._embeddings), self._found.records[numbers]
            columns = task.given if task.classes else np.zeros_like(task.given)
            for column in np.unique(columns):
                own = places[columns == column]
                self._gains[own] = cover.gains(blend[columns == column], weights[own], self._merits[own])
                self._novel[own] = self._gains[own] > _REDUNDANT * weights[own] * self._merits[own]
                by_class[task.classes[column] if task.classes else ""].append(own)
        places = self._found.records[questions]
        even_share = weights[places].sum() / len(by_class)
        for own in map(np.concatenate, by_class.values()):
            if promise_all or weights[own].sum() >= _SLIGHT_CLASS * even_share:
                best = own[np.argsort(-self._gains[own], kind="stable")[:_FIRST_OF_EACH_CLASS]]
                best = best[self._novel[best]]
                self._turns[best] = range(len(best))
        return places[np.lexsort((-self._gains[places], self._turns[places]))]

    def teach(self, order: np.ndarray, keep: int, questions: np.ndarray, fair: np.ndarray) -> None:
        """Refill one task's first slots in `order` with the rows that teach most, out of those that cover best."""
        question_at = np.full(len(self._records), -1)
        question_at[self._found.records[questions]] = questions
        slots = np.flatnonzero((question_at[order] >= 0) & self._novel[order])[:_CANDIDATES]
        places, count = order[slots], min(int(np.count_nonzero(slots < keep)), _MOST_TAUGHT)
        promised = np.flatnonzero(self._turns[places] < _FIRST_OF_EACH_CLASS).tolist()
        if count <= len(promised):
            return
        task = task_of(self._records, self._found, question_at[places])
        if task.classes and not task.instructions:
            labels = np.eye(len(task.classes), dtype=np.float32)[task.given]
            picks = lessons(_blend(task.states, self._embeddings), labels, fair[question_at[places]], count, promised)
            order[slots] = np.r_[places[picks], np.delete(places, picks)]


def _texts(task: Task) -> list[str]:
    if not task.instructions:
        return task.states
    return [f"{instructions}\n{state}" for instructions, state in zip(task.instructions, task.states, strict=True)]


def _blend(texts: Sequence[str], embeddings: Embeddings) -> np.ndarray:
    return features_of(texts, embeddings.of(texts)).blend
