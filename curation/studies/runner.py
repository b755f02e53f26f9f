"""Runs: one arm and one seed each, taken from the store if they are there and trained if they are not."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, cycle
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import numpy as np

from curation.engines import Engine
from curation.studies import worker
from curation.studies.evaluation import Evaluation
from curation.studies.options import StudyOptions
from curation.studies.store import Store, digest, read_predictions
from curation.studies.worker import Files, RunCard, Task, Worker
from sources.progress import Progress
from sources.record import Record
from trainer.settings import Job, Setup, resolve


@dataclass(frozen=True, eq=False)
class Arm:
    """One way to train: which rows, and for how many questions."""

    name: str
    sources: list[str]
    records: list[Record]
    budget: int
    weights: dict[str, float] | None = None  # Each family's share of the budget. None takes the rows as they come.

    def job(self, seed: int) -> Job:
        return Job(self.name, self.records if self.weights is None else self._drawn(seed), seed, self.budget)

    def _drawn(self, seed: int) -> list[Record]:
        """Each seed draws its own rows, so that a lucky draw counts as noise. Arms draw them in the same order."""
        families: dict[str, list[Record]] = defaultdict(list)
        for record in Random(seed).sample(self.records, len(self.records)):
            families[record.family].append(record)
        drawn = []
        for family, weight in (self.weights or {}).items():
            wanted, rows = weight * self.budget, cycle(families[family])
            while wanted > 0:
                drawn.append(next(rows))
                wanted -= len(drawn[-1].questions)
        return drawn


@dataclass(frozen=True)
class Run:
    seed: int
    folder: Path
    card: RunCard
    probabilities: list[np.ndarray]  # For each question of `Evaluation.scored`.
    cut: int

    @property
    def failure(self) -> str | None:
        return self.card.training.failure


class Runner:
    def __init__(self, store: Store, engine: Engine, options: StudyOptions, progress: Progress) -> None:
        self._store, self._engine, self._progress = store, engine, progress
        self._local = options.engine == "local"
        self._gpus = int(engine.gpus > 0 and options.probe.device != "cpu")
        self._digests: dict[int, str] = {}  # By each record's id(): arms share records, which outlive the runner.
        self._trained: dict[str, bool] = {}
        settings = options.probe
        if settings.model and Path(settings.model).is_dir():
            settings = msgspec.structs.replace(settings, model=str(Path(settings.model).resolve()))
        # The defaults depend on the machine that trains, which on a cluster is not this one.
        self.setup: Setup = self._once(resolve, settings)

    @property
    def trained(self) -> int:
        return sum(self._trained.values())

    @property
    def reused(self) -> int:
        return len(self._trained) - self.trained

    def estimate(self, jobs: Sequence[Job], evaluation: Evaluation) -> float:
        """Seconds that one machine would take over these runs."""
        if self._local:
            return self._worker.estimate(jobs, evaluation)
        return self._once(worker.estimate_remotely, jobs, self.setup, evaluation)

    def run(
        self, arms: Sequence[Arm], seeds: Sequence[int], evaluation: Evaluation, announce: bool = True
    ) -> list[list[Run]]:
        """Each arm's runs, by seed. With `announce`, the time that they will take is reported first."""
        jobs = [[arm.job(seed) for seed in seeds] for arm in arms]
        keys = [[self._key(job) for job in each] for each in jobs]
        wanted: dict[str, Job] = {}
        for key, job in zip(chain(*keys), chain(*jobs), strict=True):
            wanted.setdefault(key, job)  # Arms with the same rows share their runs.
        tasks = self._missing(wanted, evaluation)
        to_train = {task.key: task.job for task in tasks if task.trains and task.job}
        self._trained = {key: key in to_train for key in wanted} | self._trained
        stage = None
        if announce and to_train:
            seconds = self.estimate(list(to_train.values()), evaluation)
            stage = f"Runs to train: {len(to_train)} of {len(wanted)}, {duration(seconds)}"
            stage += "" if self._local else " of work, shared over the cluster"
        self._perform(tasks, evaluation, stage)
        return [[self._read(key, wanted[key].seed, evaluation) for key in each] for each in keys]

    def untrained(self, evaluation: Evaluation) -> Run:
        key = digest([self.setup.key])
        self._perform(self._missing({key: None}, evaluation), evaluation, None)
        return self._read(key, 0, evaluation)

    @cached_property
    def _worker(self) -> Worker:
        return Worker(self.setup, self._progress)

    def _once(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return next(self._engine.map(function, arguments[:1], *arguments[1:], gpus=self._gpus))

    def _key(self, job: Job) -> str:
        for record in job.records:
            if id(record) not in self._digests:
                self._digests[id(record)] = digest([record.to_line()])
        rows = "".join(self._digests[id(record)] for record in job.records)
        return digest([self.setup.key, str(job.seed), str(job.budget), rows])

    def _missing(self, wanted: Mapping[str, Job | None], evaluation: Evaluation) -> list[Task]:
        store = self._store
        return [Task(key, job, store.earlier(key)) for key, job in wanted.items() if not store.has(key, evaluation.key)]

    def _perform(self, tasks: list[Task], evaluation: Evaluation, stage: str | None) -> None:
        if not tasks:
            return
        finished: Iterator[tuple[str, Files]]
        if self._local:  # All at once, since the trainer runs several side by side where that is faster.
            finished = self._worker.perform(tasks, evaluation)
        else:
            finished = self._engine.map(worker.perform_remotely, tasks, self.setup, evaluation, gpus=self._gpus)
        if stage:
            self._progress(stage, 0, len(tasks))
        for done, (key, files) in enumerate(finished, 1):
            self._store.keep(key, evaluation.key, files)
            if stage:
                self._progress(stage, done, len(tasks))

    def _read(self, key: str, seed: int, evaluation: Evaluation) -> Run:
        folder = self._store.run_folder(key, evaluation.key)
        card = msgspec.json.decode((folder / worker.CARD).read_bytes(), type=RunCard)
        found = read_predictions(folder)
        return Run(seed, folder.relative_to(self._store.folder), card, found.probabilities, sum(found.cut))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(5, 5 * round(seconds / 5))} seconds"
    return f"about {seconds / 60:.0f} minutes" if seconds < 5400 else f"about {seconds / 3600:.1f} hours"
