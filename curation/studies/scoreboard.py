"""From runs' predictions to scores and comparisons."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from curation.studies.evaluation import Evaluation, Part
from curation.studies.metrics import AnswerKey, Marks, padded
from curation.studies.results import BenchmarkScores, Change, Comparison, Interval, Metric, Performance, Scores
from curation.studies.runner import Run
from curation.studies.statistics import Estimate, estimate
from sources.record import as_text

_CHANGES = 3  # Of each direction, for each pair.
_EXCERPT = 400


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

    def probabilities(self, runs: Sequence[Run]) -> np.ndarray:
        return np.array([padded(run.probabilities[self.span]) for run in runs])

    def split(self, marks: Marks, kinds: np.ndarray) -> dict[str, Scores]:
        return {kind: self.key.scores(marks, kinds == kind) for kind in sorted(set(kinds))}

    def accuracy_interval(self, marks: Marks, where: np.ndarray | None = None) -> Interval:
        low, high = estimate(self.key, marks.accuracy, where=where).interval()
        return max(low, 0.0), min(high, 1.0)

    def difference(self, pair: Pair, metric: Metric, where: np.ndarray | None = None) -> Estimate:
        candidate, baseline = (self.marks[name].of(metric) for name in (pair.candidate, pair.baseline))
        peers = [marks.of(metric) for marks in self.marks.values() if len(marks.nll) == len(candidate)]
        return estimate(self.key, candidate, baseline, where, peers)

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
            record, name = self.key.asked[place]
            question = record.questions[name]
            meaning = question.options[str(question.answer)]
            answer = question.answer if meaning is None else f"{question.answer}: {as_text(meaning)}"
            state, asked, answer = (_excerpt(as_text(text)) for text in (record.state, question.instructions, answer))
            changes.append(
                Change(pair.label, record.family, state, asked, answer, before.item(place), after.item(place))
            )
        return changes


class Scoreboard:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.runs: dict[str, Sequence[Run]] = {}
        self._sheets: list[ScoredPart] = []
        partitions = len(evaluation.parts) - len(evaluation.benchmarks)
        for place, part in enumerate(evaluation.parts):
            self._sheets.append(
                ScoredPart(part, self._sheets[-1].span.stop if place else 0, by_family=place < partitions)
            )
        self.development, self.benchmarks = self._sheets[0], self._sheets[partitions:]
        self.judged = self._sheets[partitions - 1]  # The test partition if it was scored, else development.

    def enter(self, name: str, runs: Sequence[Run]) -> None:
        self.runs[name] = runs
        for sheet in self._sheets:
            sheet.marks[name] = sheet.key.mark(sheet.probabilities(runs))

    def withdraw(self, name: str) -> None:
        del self.runs[name]
        for sheet in self._sheets:
            del sheet.marks[name]

    def performance(self, name: str) -> Performance:
        return self._performance(name, [sheet.marks[name] for sheet in self._sheets])

    def ensemble(self, name: str, runs: Sequence[Run]) -> Performance:
        """How the mean of the runs' probabilities does."""
        means = [sheet.key.mark(sheet.probabilities(runs).mean(axis=0, keepdims=True)) for sheet in self._sheets]
        return self._performance(name, means)

    def chance(self) -> Performance:
        return self._performance("chance", [sheet.key.chance() for sheet in self._sheets])

    def _performance(self, name: str, marks: Sequence[Marks]) -> Performance:
        on = dict(zip(self._sheets, marks, strict=True))
        sheet = self.development
        return Performance(
            name=name,
            development=sheet.key.scores(on[sheet]),
            by_family=sheet.split(on[sheet], sheet.key.families),
            by_type=sheet.split(on[sheet], sheet.key.types),
            test=None if self.judged is sheet else self.judged.key.scores(on[self.judged]),
            benchmarks={each.part.name: _benchmark_scores(each, on[each]) for each in self.benchmarks},
            reliability=sheet.key.reliability(on[sheet]),
        )


def _benchmark_scores(sheet: ScoredPart, marks: Marks) -> BenchmarkScores:
    return BenchmarkScores(
        **asdict(sheet.key.scores(marks)),
        correct=float(marks.accuracy.mean(axis=0).sum()),
        interval=sheet.accuracy_interval(marks),
        caveat=sheet.part.caveat,
        by_family=sheet.split(marks, sheet.key.families),
        by_type=sheet.split(marks, sheet.key.types),
    )


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"
