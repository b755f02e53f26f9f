"""What each step of an export did: to its size, its pace, and its scores on the run's development questions."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import numpy as np
from polars.exceptions import PolarsError

from curation.deciders.abstaining import coverage, marked
from curation.deciders.choice import SelectedProbes
from curation.deciders.results import Outcome, Shift, Step
from curation.studies.finished import FinishedStudy
from curation.studies.held_out import pool
from curation.studies.majority import majority
from curation.studies.metrics import AnswerKey, padded
from curation.studies.statistics import estimate
from sources.errors import CurateError
from sources.record import Record

if TYPE_CHECKING:
    from trainer.export.ensemble import Predictor

_TIMED = 7
_REPEATS = 4  # A GPU needs three to capture a new shape.


class ExportBaseline:
    """The run's development records, and the probabilities that it gave them when it was trained."""

    def __init__(self, chosen: SelectedProbes, eval_size: int | None = None) -> None:
        every = chosen.study.records("development")
        picked = set(map(id, every if eval_size is None else pool([every], eval_size, Counter())))
        self.records = [record for record in every if id(record) in picked]
        self._key = AnswerKey(self.records)
        self.majority = self._key.scores(majority(self._key))
        seeds = [_stored(chosen.study, folder, every) for folder in chosen.probes.values()]
        wanted = (id(record) in picked for record in every for _ in record.questions)
        self.run = [np.mean(each, axis=0) for keep, *each in zip(wanted, *seeds, strict=True) if keep]

    def outcome(self, probabilities: Sequence[np.ndarray]) -> Outcome:
        key, ours, theirs = self._key, padded(probabilities)[None], padded(self.run)[None]
        marks, run = key.mark(ours), key.mark(theirs)
        accuracy, brier = estimate(key, marks.accuracy, run.accuracy), estimate(key, marks.brier, run.brier)
        return Outcome(
            development=key.scores(marks),
            by_family={family: key.scores(marks, key.families == family) for family in sorted(set(key.families))},
            accuracy=Shift(accuracy.mean, accuracy.interval()),
            brier=Shift(brier.mean, brier.interval()),
            changed=int((ours.argmax(axis=-1) != theirs.argmax(axis=-1)).sum()),
            largest_gap=float(np.abs(ours - theirs).max()),
            coverage=coverage(marked(self.records, probabilities)),
        )

    def step(
        self, name: str, size: tuple[int, int], model: "Predictor", probabilities: Sequence[np.ndarray] | None = None
    ) -> Step:
        outcome = self.outcome(probabilities or model.predict(self.records).probabilities)
        return Step(**vars(outcome), name=name, parameters=size[0], bytes=size[1], latency_ms=self.latency_ms(model))

    def latency_ms(self, model: "Predictor") -> float:
        """For one question asked alone: the median over questions from short to long, each at its best."""
        alone = [Record(record.state, {name: record.questions[name]}) for record, name in self._key.asked]
        alone.sort(key=lambda record: sum(map(len, record.texts())))
        timed = [alone[len(alone) * place // (_TIMED + 1)] for place in range(1, _TIMED + 1)]
        return 1000 * median(min(_seconds(model, record) for _ in range(_REPEATS)) for record in timed)


def _seconds(model: "Predictor", record: Record) -> float:
    started = time.perf_counter()
    model.predict([record])
    return time.perf_counter() - started


def _stored(study: FinishedStudy, probe: Path, records: Sequence[Record]) -> list[np.ndarray]:
    try:
        stored = study.probabilities(probe)
    except (FileNotFoundError, PolarsError):
        raise CurateError(f"The predictions in {probe} are missing or damaged. Run the study again.") from None
    if list(map(len, stored)) != [len(q.options) for record in records for q in record.questions.values()]:
        raise CurateError(f"The development records in {study.folder} have changed. Delete it and run the study again.")
    return stored
