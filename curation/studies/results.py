"""What a study found. This is what `--json` prints and `study.json` holds.

A field with a default may be absent from a stored study, so fields can be added within one format version.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from curation.build.manifest import Manifest

FORMAT_VERSION = 1

Interval = tuple[float, float]
Metric = Literal["nll", "brier", "accuracy"]
Verdict = Literal["better", "worse", "inconclusive"]


@dataclass(frozen=True)
class Scores:
    accuracy: float
    brier: float
    nll: float
    ece: float
    questions: int


@dataclass(frozen=True)
class BenchmarkScores(Scores):
    correct: float  # The mean over seeds.
    interval: Interval  # Of the accuracy.
    caveat: str | None
    by_family: dict[str, Scores]
    by_type: dict[str, Scores]
    rules: str | None = None  # Whose scoring rules were followed, where the benchmark has its own.
    total_variation: float | None = None  # From the true probabilities, on the items that have them.


@dataclass(frozen=True)
class ClassScore:
    name: str
    questions: int  # Whose right answer it is.
    picked: int
    recall: float | None  # None if it is never the answer.
    precision: float | None  # None if it is never picked.


@dataclass(frozen=True)
class Confusion:
    answer: str
    pick: str
    count: int


@dataclass(frozen=True)
class WrongAnswer:
    row: int  # The n-th of the records that were scored, from 1.
    id: str | None
    state: str
    instructions: str
    answer: str
    pick: str
    confidence: float  # In the pick.


@dataclass(frozen=True)
class Errors:
    """How one question of one family was answered."""

    family: str
    question: str
    questions: int
    wrong: int
    classes: list[ClassScore]  # Empty, as is `confusion`, where the options differ from row to row.
    confusion: list[Confusion]  # The commonest first, with the right answers.
    answers: list[WrongAnswer]  # The most confident first. There may be fewer than `wrong`.


@dataclass(frozen=True, kw_only=True)
class Performance:
    """Scores on everything that a study scored, as the mean over seeds. Families weigh the same, but in benchmarks."""

    name: str
    development: Scores
    by_family: dict[str, Scores]
    by_type: dict[str, Scores]
    test: Scores | None  # Only a search's confirmation reads the test partition.
    benchmarks: dict[str, BenchmarkScores]
    reliability: list[tuple[float, float, float]]  # (confidence, accuracy, share of the questions)
    reliability_counts: list[int] = field(default_factory=list)  # The questions in each of those bins.
    by_level: dict[str, dict[str, Scores]] = field(default_factory=dict)  # By family, then by `_meta.level`.


@dataclass(frozen=True)
class RunResult:
    seed: int
    folder: str  # Relative to the study's folder. It holds the probe and predictions.parquet.
    development: Scores
    loss: list[float]
    seconds: float
    cut_in_training: int
    cut_in_scoring: int
    failure: str | None = None  # Why its training failed. Such a run counts in no comparison.


@dataclass(frozen=True, kw_only=True)
class MixResult(Performance):
    """Scores are those of the sound runs. If every run `failed` they are those runs', and say nothing of the mix."""

    sources: list[str]
    families: dict[str, int]  # Training questions at hand.
    budget: int  # Questions trained on.
    interval: Interval  # Of the development accuracy.
    runs: list[RunResult]
    ensemble: Performance | None
    failed: bool = False
    not_learned: list[str] = field(default_factory=list)  # Its families on which it did not clearly beat `majority`.
    errors: dict[str, list[Errors]] = field(default_factory=dict)  # Of the seeds' mean: development, then benchmarks.

    @property
    def sound_runs(self) -> list[RunResult]:
        return [run for run in self.runs if run.failure is None]


@dataclass(frozen=True)
class Source:
    """A mix as it was given, and what the leak check took out of its training rows."""

    name: str
    path: str  # Absolute. Empty for a family that was drawn for the study.
    manifest: Manifest | None
    records: int
    removed: dict[str, int]  # By what they matched: a benchmark, or a held-out partition.
    items: list[str]  # The benchmark items that leaked.
    edited: bool = False  # Whether the build changed after its manifest was written.


@dataclass(frozen=True)
class EvaluatedFamily:
    name: str
    questions: int
    groups: int
    left_out: int  # Development questions at hand beyond these.
    trained_by: list[str]


@dataclass(frozen=True)
class Comparison:
    label: str  # What sets the candidate apart: its name, or in an ablation the family that it has.
    baseline: str
    candidate: str
    metric: Metric
    on: str  # A partition, a family, a set of families or a benchmark.
    delta: float  # The candidate less the baseline.
    interval: Interval
    verdict: Verdict
    error: float
    detectable: float | None  # The smallest effect found four times in five. One seed cannot tell.
    detectable_with: dict[int, float]  # The same, by a larger number of seeds.


@dataclass(frozen=True)
class Change:
    """A question on which two mixes' probes differ most."""

    label: str
    family: str
    state: str
    instructions: str
    answer: str
    before: float  # The probability given to the right answer.
    after: float


@dataclass(frozen=True)
class FamilyEffect:
    """What training on a family does: each comparison is of the mix with it against the mix without it."""

    family: str
    verdict: Literal["helps", "hurts", "inconclusive"]
    learned: bool | None  # Whether probes trained on it clearly beat `majority` on it. None if it is not evaluated.
    overall: Comparison
    on_others: Comparison | None
    by_family: list[Comparison]


@dataclass(frozen=True)
class CurvePoint:
    questions: int
    development: Scores
    interval: Interval  # Of the accuracy.
    by_family: dict[str, Scores]


@dataclass(frozen=True)
class Trial:
    weights: dict[str, float]
    seeds: int
    nll: float
    outcome: Literal["start", "explored", "kept", "rejected", "failed"]
    gain: float | None = None  # In log-loss, over the best mix so far.
    error: float | None = None


@dataclass(frozen=True)
class Search:
    improved: bool  # Whether a winner held up on fresh seeds and the test partition.
    start: dict[str, float]
    weights: dict[str, float]  # What the recipe holds: the winner's if `improved`, else the start's.
    recipe: str
    trials: list[Trial]
    runs: int
    confirmation: Comparison | None  # None if no change was kept.


@dataclass(frozen=True, kw_only=True)
class StudyResult:
    format_version: int = FORMAT_VERSION
    command: str
    finished: str
    folder: str
    report: str
    probe: dict[str, Any]  # The trainer's resolved settings, and the `path` that it took.
    seeds: list[int]
    sources: list[Source]
    guarded_against: list[str]  # The benchmarks.
    evaluation: list[EvaluatedFamily]
    chance: Performance
    majority: Performance | None = None  # Always giving the commonest answer.
    untrained: Performance
    mixes: list[MixResult]
    # Each of these three lists is corrected for its own length.
    comparisons: list[Comparison]
    effects: list[Comparison]  # Log-loss on the families that both mixes trained on, that neither did, and on each.
    benchmark_effects: list[Comparison]
    changes: list[Change]
    notes: list[str]
    runs_trained: int
    runs_reused: int
    seconds: float
    families: list[FamilyEffect] = field(default_factory=list)
    curve: list[CurvePoint] = field(default_factory=list)
    search: Search | None = None
