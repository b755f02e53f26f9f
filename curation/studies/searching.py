"""`curate search`: better weights for a mix's families, chosen on development data and confirmed on test data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf, isfinite
from typing import Any

import numpy as np

from curation.studies import inputs, regression
from curation.studies.found_recipe import write_recipe
from curation.studies.inputs import questions_by_family
from curation.studies.options import COMPARISON_SEEDS, StudyOptions
from curation.studies.results import Search, StudyResult, Trial
from curation.studies.runner import Arm, duration
from curation.studies.scoreboard import Pair, Scoreboard
from curation.studies.study import Page, Study, begin
from sources.errors import CurateError
from sources.io.memory import Data
from sources.progress import Progress

ERRORS_TO_KEEP = 2
_FEWEST_EXPLORED = 2
_PATIENCE = 3  # Rounds in a row that keep nothing, after which the rest of the budget is not spent.
_SMALLEST_MOVE = 0.02  # Of the budget. A proposal that moves less is not worth its runs.
_FINAL_RUN = 1.5  # In the time of a search run: a confirming run also scores the test partition and benchmarks.


def search_weights(
    mix: Data, runs: int | None, minutes: float | None, options: StudyOptions, page: Page, progress: Progress
) -> StudyResult:
    seeds = options.seeds or (COMPARISON_SEEDS if runs is None or runs >= _fewest_runs(COMPARISON_SEEDS) else 2)
    base = inputs.load_all([mix], options)[0]
    _check(seeds, runs, minutes)
    with begin("search", [base], options, progress) as study:
        base = study.mixes[0]
        sizes = questions_by_family(base.train)
        if len(sizes) < 2:
            raise CurateError(
                f"{base.path} has one family, so it has no weights. A record's family is its _meta.source."
            )
        if not (study.evaluation.test and study.evaluation.test.records):
            raise CurateError(
                f"{base.path if options.eval_on is None else '--eval-on'} has no test records to confirm a winner on."
            )
        total = sum(sizes.values())
        # Half the mix by default, so that any family can double its share without repeating a row.
        budget = options.budgets([total if options.epochs else max(1, total // 2)])[0]
        start = Arm("start", [base.name], base.train, budget, {name: size / total for name, size in sizes.items()})
        if runs is None and minutes is None:
            runs = 3 * seeds + 2 * (seeds + max(len(sizes), 3))  # Two rounds.
        walk = _Walk(study, start, range(seeds), runs or inf, 60 * (minutes or inf), progress)
        best = walk.climb()

        board, arms, pairs = walk.board, [start], []
        if best is not start:
            arms, pairs = [start, replace(best, name="winner")], [Pair("winner", "start", "winner")]
            progress("Confirming the winner on fresh seeds and the test partition", 0, None)
            board = study.score(arms, range(seeds, 2 * seeds), study.evaluation, announce=False)
        spent, pairs = walk.runs + 2 * seeds * len(pairs), board.comparable(pairs)
        confirmation = [board.judged.compare(pair, "nll", 1) for pair in pairs]
        improved = any(each.verdict == "better" for each in confirmation)
        weights = (best if improved else start).weights or {}
        found = Search(
            improved=improved,
            start=start.weights or {},
            weights=weights,
            recipe=str(write_recipe(base, weights, study.folder, study.out / study.command)),
            trials=walk.trials,
            runs=spent,
            confirmation=next(iter(confirmation), None),
        )
        return study.publish(replace(study.result(board, arms, pairs, confirmation), search=found), page)


def _fewest_runs(seeds: int) -> int:
    """The start, a little exploring, one challenger, and both again to confirm."""
    return 4 * seeds + _FEWEST_EXPLORED


def _check(seeds: int, runs: int | None, minutes: float | None) -> None:
    if seeds < 2:
        raise CurateError("A search needs at least two seeds, to tell a gain from the luck of training.")
    if runs is not None and runs < _fewest_runs(seeds):
        raise CurateError(
            f"With {seeds} seeds a search needs at least {_fewest_runs(seeds)} runs, its confirmation included. "
            "Raise --runs, and lower --budget to keep it quick."
        )
    if minutes is not None and not (isfinite(minutes) and minutes > 0):
        raise CurateError(f"--minutes must be more than 0, not {minutes}.")


@dataclass
class _Walk:
    """Rounds of exploring, fitting and challenging. Its board holds development scores and nothing else."""

    study: Study
    start: Arm
    seeds: range
    most_runs: float
    most_seconds: float
    progress: Progress
    trials: list[Trial] = field(default_factory=list)
    tried: list[Arm] = field(default_factory=list)
    runs: int = 0
    seconds: float = 0.0  # As the runs first took, so that a resumed search retraces its steps.

    def __post_init__(self) -> None:
        self.board = Scoreboard(self.study.evaluation.for_choosing())
        self.families = list(self.start.weights or {})
        self.stage = self._announce()

    def climb(self) -> Arm:
        best, random, seeds = self.start, np.random.default_rng(0), len(self.seeds)
        self._run([best], self.seeds)
        if self._sound_seeds(best) < 2:
            why = next(run.failure for run in self.board.all_runs[best.name] if run.failure)
            raise CurateError(f"Training failed on the mix's own weights: {why}. Try a lower --learning-rate.")
        self.trials.append(self._trial(best, "start"))
        idle = 0
        while idle < _PATIENCE and (room := self._room() - seeds) >= 1:
            count = max(len(self.families), 3)
            count = room if room < count + seeds + 1 else count  # The last round takes what is left.
            explorers = [self._arm(regression.explore(self._weights(best), random), n) for n in range(count)]
            self._run(explorers, self.seeds[:1])
            self.trials += [self._trial(arm, "explored" if self._sound_seeds(arm) else "failed") for arm in explorers]
            proposed = regression.propose(self._fit(), self._weights(best))
            if self._room() >= seeds and np.abs(proposed - self._weights(best)).sum() / 2 >= _SMALLEST_MOVE:
                best = self._challenge(best, self._arm(proposed))
            idle = 0 if self.trials[-1].outcome == "kept" else idle + 1
        return best

    def _challenge(self, best: Arm, challenger: Arm) -> Arm:
        self._run([challenger], self.seeds)
        if self._sound_seeds(challenger) < 2:
            self.trials.append(self._trial(challenger, "failed"))
            return best
        found = self.board.development.difference(Pair(challenger.name, best.name, challenger.name), "nll")
        kept = -found.mean > ERRORS_TO_KEEP * found.error
        self.trials.append(self._trial(challenger, "kept" if kept else "rejected", gain=-found.mean, error=found.error))
        return challenger if kept else best

    def _sound_seeds(self, arm: Arm) -> int:
        return sum(run.failure is None for run in self.board.all_runs[arm.name])

    def _announce(self) -> str:
        jobs = [self.start.job(seed) for seed in self.seeds]
        each, fewest = self.study.runner.estimate(jobs, self.board.evaluation) / len(jobs), _fewest_runs(len(jobs))
        if fewest * each > self.most_seconds:
            raise CurateError(
                f"The shortest search is {fewest} runs, {duration(fewest * each)} here. "
                "Raise --minutes, or lower --budget or --eval-size."
            )
        return f"Searching, {duration(min(self.most_runs * each, self.most_seconds))} at most"

    def _room(self) -> int:
        """How many more runs fit, with the confirmation set aside."""
        final = 2 * len(self.seeds)
        by_time = (self.most_seconds - self.seconds) / (self.seconds / self.runs) - _FINAL_RUN * final
        return int(min(self.most_runs - self.runs - final, by_time))

    def _run(self, arms: Sequence[Arm], seeds: range) -> None:
        self.progress(self.stage, max(self.runs / self.most_runs, self.seconds / self.most_seconds), 1)
        for arm, runs in zip(arms, self.study.runner.run(arms, seeds, self.board.evaluation, False), strict=True):
            self.board.enter(arm.name, runs)
            self.tried.append(arm)
            self.runs += len(runs)
            self.seconds += sum(run.card.elapsed for run in runs)

    def _fit(self) -> regression.LossModel:
        sheet, sound = self.board.development, list(filter(self._sound_seeds, self.tried))
        weights = np.array([self._weights(arm) for arm in sound for _ in self.board.runs[arm.name]])
        weighted = np.vstack([sheet.marks[arm.name].nll for arm in sound]) * sheet.key.shares()
        losses = {name: weighted[:, sheet.key.families == name].sum(axis=1) for name in sorted(set(sheet.key.families))}
        return regression.fit(weights, self.families, losses)

    def _arm(self, weights: np.ndarray, ahead: int = 0) -> Arm:
        shares = dict(zip(self.families, weights.tolist(), strict=True))
        return replace(self.start, name=f"trial {len(self.tried) + ahead}", weights=shares)

    def _weights(self, arm: Arm) -> np.ndarray:
        return np.array(list((arm.weights or {}).values()))

    def _trial(self, arm: Arm, outcome: Any, **gain: float) -> Trial:
        sheet = self.board.development
        nll = sheet.key.scores(sheet.marks[arm.name]).nll
        return Trial(arm.weights or {}, len(self.board.runs[arm.name]), nll, outcome, **gain)
