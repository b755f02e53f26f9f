"""From runs' predictions to scores and comparisons."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curation.studies.errors import described, excerpt, find_errors
from curation.studies.evaluation import Evaluation, Part
from curation.studies.majority import majority
from curation.studies.metrics import AnswerKey, Marks, padded
from curation.studies.results import BenchmarkScores, Change, Comparison, Errors, Interval, Metric, Performance, Scores
from curation.studies.runner import Run
from curation.studies.statistics import Estimate, estimate

_CHANGES = 3  # Of each direction, for each pair.
_WRONG_ANSWERS = 500  # Listed for each mix on each part.


class Pair(NamedTuple):
    label: str  # What sets the candidate apart: its name, or the family that it has and the baseline lacks.
    baseline: str
    candidate: str


class ScoredPart:
    """One part of the evaluation set, with each entrant's marks on it."""

    def __init__(self, part: Part, start: int, by_family: bool) -> None:
        self.part, self.key = part, AnswerKey(part.records, by_family)
        self.span = slice(start, start + len(self.key))
        self.marks: dict[str, Marks] = {}
        self.failed: set[str] = set()  # Entrants with no sound run.

    @cached_property
    def majority(self) -> Marks:
        return majority(self.key)

    def probabilities(self, runs: Sequence[Run]) -> np.ndarray:
        return np.array([padded(run.probabilities[self.span]) for run in runs])

    def split(self, marks: Marks, kinds: np.ndarray) -> dict[str, Scores]:
        return {kind: self.key.scores(marks, kinds == kind) for kind in sorted(set(kinds))}

    def by_level(self, marks: Marks) -> dict[str, dict[str, Scores]]:
        key, found = self.key, defaultdict[str, dict[str, Scores]](dict)
        for family, level in sorted(set(zip(key.families, key.levels, strict=True))):
            if level:
                found[family][level] = key.scores(marks, (key.families == family) & (key.levels == level))
        return dict(found)

    def learned(self, name: str, where: np.ndarray) -> bool:
        """Whether an entrant is clearly more accurate than the commonest answer.

        This asks of the probes at hand, so only the noise of the questions counts. Or a second seed, whose noise can
        hardly be estimated, would unlearn what one had shown.
        """
        gain = self.marks[name].accuracy.mean(axis=0, keepdims=True) - self.majority.accuracy
        return bool(estimate(self.key, gain, where=where).interval()[0] > 0)

    def accuracy_interval(self, marks: Marks, where: np.ndarray | None = None) -> Interval:
        low, high = estimate(self.key, marks.accuracy, where=where).interval()
        return min(max(low, 0.0), 1.0), min(high, 1.0)

    def difference(self, pair: Pair, metric: Metric, where: np.ndarray | None = None) -> Estimate:
        candidate, baseline = (self.marks[name].of(metric) for name in (pair.candidate, pair.baseline))
        # Failed runs can leave one side with fewer seeds. The noise is then that of the fewer, which errs wide.
        seeds = min(len(candidate), len(baseline))
        sound = (marks for name, marks in self.marks.items() if name not in self.failed)
        peers = [marks.of(metric) for marks in sound if len(marks.nll) == seeds]
        found = estimate(self.key, candidate[:seeds], baseline[:seeds], where, peers)
        return replace(found, mean=float((candidate.mean(axis=0) - baseline.mean(axis=0)) @ self.key.shares(where)))

    def compare(
        self, pair: Pair, metric: Metric, among: int, on: str | None = None, where: np.ndarray | None = None
    ) -> Comparison:
        """One comparison `among` so many, over the whole part or over the questions that `where` picks."""
        found = self.difference(pair, metric, where)
        low, high = found.interval(among)
        more_seeds = (2 * found.seeds, 4 * found.seeds) if found.seeds > 1 else ()
        return Comparison(
            label=pair.label,
            baseline=pair.baseline,
            candidate=pair.candidate,
            metric=metric,
            on=on or self.part.name,
            delta=found.mean,
            interval=(max(low, -1.0), min(high, 1.0)) if metric == "accuracy" else (low, high),
            verdict=found.verdict(metric, among),
            error=found.error,
            detectable=found.detectable(among) if more_seeds else None,
            detectable_with={seeds: found.with_seeds(seeds).detectable(among) for seeds in more_seeds},
        )

    def changes(self, pair: Pair) -> list[Change]:
        """The questions that gained most, and those that lost most."""
        before, after = (self.marks[name].on_answer.mean(axis=0) for name in (pair.baseline, pair.candidate))
        order = np.argsort(before - after, kind="stable")
        gained = [place for place in order[:_CHANGES] if after[place] > before[place]]
        lost = [place for place in order[::-1][:_CHANGES] if after[place] < before[place]]
        changes = []
        for place in gained + lost:
            record, question = self.key.asked[place][0], self.key.question(place)
            state, asked = excerpt(record.state), excerpt(question.instructions)
            answer = described(question, str(question.answer))
            changes.append(
                Change(pair.label, record.family, state, asked, answer, before.item(place), after.item(place))
            )
        return changes


class Scoreboard:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.all_runs: dict[str, Sequence[Run]] = {}
        self.runs: dict[str, Sequence[Run]] = {}  # Those that are scored: the sound ones, if there are any.
        self._parts: list[ScoredPart] = []
        partitions = len(evaluation.parts) - len(evaluation.benchmarks)
        for place, part in enumerate(evaluation.parts):
            self._parts.append(
                ScoredPart(part, self._parts[-1].span.stop if place else 0, by_family=place < partitions)
            )
        self.development, self.benchmarks = self._parts[0], self._parts[partitions:]
        self.judged = self._parts[partitions - 1]  # The test partition if it was scored, else development.

    def enter(self, name: str, runs: Sequence[Run]) -> None:
        sound = [run for run in runs if run.failure is None]
        self.all_runs[name], self.runs[name] = runs, sound or runs
        for sheet in self._parts:
            sheet.marks[name] = sheet.key.mark(sheet.probabilities(sound or runs))
            if not sound:
                sheet.failed.add(name)

    def withdraw(self, name: str) -> None:
        del self.runs[name]
        for sheet in self._parts:
            del sheet.marks[name]

    def failed(self, name: str) -> bool:
        return name in self.development.failed

    def comparable(self, pairs: Sequence[Pair]) -> list[Pair]:
        """A mix with no sound run is no evidence, and is compared with nothing."""
        return [pair for pair in pairs if not (self.failed(pair.baseline) or self.failed(pair.candidate))]

    def errors(self, name: str) -> dict[str, list[Errors]]:
        return {
            each.part.name: find_errors(each.key, each.probabilities(self.runs[name]).mean(axis=0), _WRONG_ANSWERS)
            for each in (self.development, *self.benchmarks)
        }

    def performance(self, name: str) -> Performance:
        return self._performance(name, [sheet.marks[name] for sheet in self._parts])

    def ensemble(self, name: str, runs: Sequence[Run]) -> Performance:
        """How the mean of the runs' probabilities does."""
        means = [sheet.key.mark(sheet.probabilities(runs).mean(axis=0, keepdims=True)) for sheet in self._parts]
        return self._performance(name, means)

    def chance(self) -> Performance:
        return self._performance("chance", [sheet.key.chance() for sheet in self._parts])

    def majority(self) -> Performance:
        return self._performance("majority", [sheet.majority for sheet in self._parts])

    def _performance(self, name: str, marks: Sequence[Marks]) -> Performance:
        on = dict(zip(self._parts, marks, strict=True))
        sheet = self.development
        return Performance(
            name=name,
            development=sheet.key.scores(on[sheet]),
            by_family=sheet.split(on[sheet], sheet.key.families),
            by_type=sheet.split(on[sheet], sheet.key.types),
            test=None if self.judged is sheet else self.judged.key.scores(on[self.judged]),
            benchmarks={each.part.name: _benchmark_scores(each, on[each]) for each in self.benchmarks},
            reliability=sheet.key.reliability(on[sheet]),
            reliability_counts=sheet.key.reliability_counts(on[sheet]),
            by_level=sheet.by_level(on[sheet]),
        )


def _benchmark_scores(sheet: ScoredPart, marks: Marks) -> BenchmarkScores:
    return BenchmarkScores(
        **asdict(sheet.key.scores(marks)),
        correct=float(marks.accuracy.mean(axis=0).sum()),
        interval=sheet.accuracy_interval(marks),
        caveat=sheet.part.caveat,
        by_family=sheet.split(marks, sheet.key.families),
        by_type=sheet.split(marks, sheet.key.types),
        rules=sheet.part.rules,
        total_variation=sheet.key.total_variation(marks),
    )
