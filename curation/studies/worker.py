"""What a run does, in this process or on a cluster. Its files come back as bytes, so nodes need share no disk."""

import io
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from curation.studies.evaluation import Evaluation
from curation.studies.store import PREDICTIONS
from sources.progress import Progress, silent
from trainer.results import Training
from trainer.settings import Job, Setup

if TYPE_CHECKING:
    from trainer.probe import Probe

CARD = "run.json"

Files = dict[str, bytes]


class RunCard(msgspec.Struct, frozen=True):
    training: Training
    path: str  # How the trainer ran the torso.
    elapsed: float  # What the run added to its study's time. Runs trained side by side share theirs.


@dataclass(frozen=True)
class Task:
    key: str
    job: Job | None  # None for the untrained model.
    earlier: Files | None = None  # The same probe, from a run that scored other rows.

    @property
    def trains(self) -> bool:
        return self.job is not None and self.earlier is None


class Worker:
    def __init__(self, setup: Setup, progress: Progress = silent) -> None:
        from trainer.trainer import Trainer

        self._trainer = Trainer(setup, progress)

    def estimate(self, jobs: Sequence[Job], evaluation: Evaluation) -> float:
        return self._trainer.estimate(jobs, [*evaluation.calibration, *evaluation.scored])

    def perform(self, tasks: Sequence[Task], evaluation: Evaluation) -> Iterator[tuple[str, Files]]:
        """Each task's key and files, as soon as it is done."""
        started = time.monotonic()
        for task, probe in self._probes(tasks):
            probe.calibrate(evaluation.calibration)
            files = {PREDICTIONS: _predict(probe, evaluation)}
            with TemporaryDirectory() as scratch:
                probe.save(Path(scratch))
                files |= {file.name: file.read_bytes() for file in Path(scratch).iterdir()}
            card = RunCard(probe.training, str(self._trainer.path), time.monotonic() - started)
            yield task.key, files | {CARD: msgspec.json.encode(card)}
            started = time.monotonic()

    def _probes(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, "Probe"]]:
        for task in tasks:
            if not task.trains:
                yield task, self._load(task.earlier) if task.earlier else self._trainer.untrained()
        to_train = [task for task in tasks if task.trains]
        trained = self._trainer.train([task.job for task in to_train if task.job])
        yield from ((task, probe) for task, (_, probe) in zip(to_train, trained, strict=True))

    def _load(self, files: Files) -> "Probe":
        with TemporaryDirectory() as scratch:
            for name, content in files.items():
                Path(scratch, name).write_bytes(content)
            return self._trainer.load(Path(scratch))


# A cluster's process keeps its torso from one task to the next.
_resident = lru_cache(maxsize=1)(Worker)


def perform_remotely(task: Task, setup: Setup, evaluation: Evaluation) -> tuple[str, Files]:
    return next(_resident(setup).perform([task], evaluation))


def estimate_remotely(jobs: Sequence[Job], setup: Setup, evaluation: Evaluation) -> float:
    return _resident(setup).estimate(jobs, evaluation)


def _predict(probe: "Probe", evaluation: Evaluation) -> bytes:
    predictions = probe.predict(evaluation.scored)
    rows = [
        (part.name, str(record.meta.get("id", number)), name, record.family, question.keys, question.answer)
        for part in evaluation.parts
        for number, record in enumerate(part.records, 1)
        for name, question in record.questions.items()
    ]
    table = pl.DataFrame(rows, ["part", "record", "question", "family", "options", "answer"], orient="row")
    probabilities = pl.Series([each.tolist() for each in predictions.probabilities], dtype=pl.List(pl.Float64))
    buffer = io.BytesIO()
    table.with_columns(probabilities=probabilities, cut=pl.Series(predictions.cut)).write_parquet(buffer)
    return buffer.getvalue()
