"""Put records in the order in which they are worth keeping. The best N are the first N, whatever N is."""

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

FIRST_OF_EACH_CLASS = 3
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
    count = len(records)
    weights, left_out = _towards(records, target, embeddings)
    found, doubt, teachable = survey(records), np.zeros(count), set[str]()
    if not proven:
        judgement = judge(records, embeddings, progress, found=found)
        doubt = judgement.worst(judgement.score, count)
        left_out[WRONG] = judgement.worst(judgement.flagged, count)
        left_out[FITS_NO_CLASS] = judgement.worst(judgement.outlier, count)
        teachable = {task.name for task in judgement.tasks if task.classes and not task.unjudged and not target}
    usable, reasons = _settled(left_out, count)

    firsts = np.diff(found.records, prepend=-1) > 0
    tasks = {
        name: questions[firsts[questions] & usable[found.records[questions]]] for name, questions in found.tasks.items()
    }
    gains, turns = np.zeros(count), np.full(count, FIRST_OF_EACH_CLASS)
    for done, questions in enumerate(tasks.values()):
        progress(_STAGE, done, len(tasks))
        _cover(records, found, questions, weights, doubt, embeddings, gains, turns, promise_all=not target)
    order = np.lexsort((-gains, turns))
    order = order[usable[order]]
    for name in sorted(teachable):
        _teach(records, found, tasks[name], order, keep, gains > _REDUNDANT, turns < FIRST_OF_EACH_CLASS, embeddings)
    progress(_STAGE, len(tasks), len(tasks))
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


def _cover(
    records: Sequence[Record],
    found: Survey,
    questions: np.ndarray,
    weights: np.ndarray,
    doubt: np.ndarray,
    embeddings: Embeddings,
    gains: np.ndarray,
    turns: np.ndarray,
    promise_all: bool,
) -> None:
    """Fill in each record's gain within its class, and give the best few of each class an early turn."""
    by_class: dict[str, list[np.ndarray]] = {}
    for numbers, task in blocks(records, found, questions):
        blend, places = _blend(_texts(task), embeddings), found.records[numbers]
        columns = task.given if task.classes else np.zeros_like(task.given)
        for column in np.unique(columns):
            own = places[columns == column]
            gains[own] = cover.gains(blend[columns == column], weights[own], (1 - doubt[own]) * weights[own].clip(0, 1))
            by_class.setdefault(task.classes[column] if task.classes else "", []).append(own)
    for own in map(np.concatenate, by_class.values()):
        if promise_all or weights[own].sum() >= _SLIGHT_CLASS * weights.sum() / len(by_class):
            best = own[np.argsort(-gains[own], kind="stable")[:FIRST_OF_EACH_CLASS]]
            best = best[gains[best] > _REDUNDANT * weights[best] * weights[best].clip(0, 1)]
            turns[best] = range(len(best))


def _teach(
    records: Sequence[Record],
    found: Survey,
    questions: np.ndarray,
    order: np.ndarray,
    keep: int,
    novel: np.ndarray,
    promised: np.ndarray,
    embeddings: Embeddings,
) -> None:
    """Refill one task's first slots in `order` with the rows that teach most, out of those that cover best."""
    question_at = np.full(len(records), -1)
    question_at[found.records[questions]] = questions
    slots = np.flatnonzero((question_at[order] >= 0) & novel[order])[:_CANDIDATES]
    count = min(np.count_nonzero(slots < keep), _MOST_TAUGHT)
    if count <= np.count_nonzero(promised[order[slots]]):
        return
    places = order[slots]
    task = task_of(records, found, question_at[places])
    if task.classes and not task.instructions:
        labels = np.eye(len(task.classes), dtype=np.float32)[task.given]
        picks = lessons(_blend(task.states, embeddings), labels, count, np.flatnonzero(promised[places]).tolist())
        order[slots] = np.r_[places[picks], np.delete(places, picks)]


def _texts(task: Task) -> list[str]:
    if not task.instructions:
        return task.states
    return [f"{instructions}\n{state}" for instructions, state in zip(task.instructions, task.states, strict=True)]


def _blend(texts: Sequence[str], embeddings: Embeddings) -> np.ndarray:
    return features_of(texts, embeddings.of(texts)).blend
