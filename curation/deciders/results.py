"""What exporting and deciding return."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from curation.studies.results import Errors, Interval, MixResult, Scores, Source, StudyResult
from sources.formats.table import Table
from sources.record import Question
from trainer.export.manifest import Manifest, Vocabulary

NO_TEXT, EMPTY_ROW = "no text", "empty row"


class Form(msgspec.Struct, omit_defaults=True):
    """What a model was taught to ask of a user's table, so that it can answer new rows of it."""

    columns: list[str]
    questions: dict[str, Question]  # The one that its rows share. Empty if each row brings its own.
    table: Table | None = None  # How the table was read. An export of format version 1 has none.


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    answer: bool | str | int | None  # As a label of the question's type is written. None if the model abstained.
    probabilities: dict[str, float]
    cut: bool = False  # The question passed the window, so the model read only its start and its end.
    abstained: bool = False

    @property
    def confidence(self) -> float:
        return max(self.probabilities.values())


class InputRow(msgspec.Struct, frozen=True, omit_defaults=True):
    row: int  # From 1, in its file.
    id: str | None = None  # The user's own.
    file: str | None = None  # Only where there are several.
    unanswered: str | None = None  # Why it has no answer.


@dataclass(frozen=True)
class Coverage:
    """What comes of answering only at this confidence or more."""

    confidence: float
    questions: int  # That are answered.
    share: float
    accuracy: float | None  # Of those.


@dataclass(frozen=True)
class Decisions:
    answers: list[dict[str, Answer]]  # For each input row, by question id.
    rows: list[InputRow]
    scores: Scores | None = None  # Of the questions that have a label, which all weigh the same. None is left out.
    majority: Scores | None = None  # Of always giving the commonest answer.
    by_family: dict[str, Scores] = field(default_factory=dict)
    errors: list[Errors] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    threshold: float | None = None  # The confidence below which the model abstained.
    fitted: Coverage | None = None  # What that gave on the calibration rows that it was fitted to.
    notes: list[str] = field(default_factory=list)

    @property
    def cut(self) -> int:
        return sum(answer.cut for answers in self.answers for answer in answers.values())

    @property
    def abstained(self) -> int:
        return sum(answer.abstained for answers in self.answers for answer in answers.values())


@dataclass(frozen=True)
class Shift:
    """A score less the run's, on the same questions."""

    delta: float
    interval: Interval


@dataclass(frozen=True)
class Outcome:
    development: Scores
    by_family: dict[str, Scores]
    accuracy: Shift
    brier: Shift
    changed: int  # Answers that differ from the run's.
    largest_gap: float  # Between any probability and the run's.
    coverage: list[Coverage]


@dataclass(frozen=True)
class Step(Outcome):
    name: str
    parameters: int
    bytes: int  # Of the weights.
    latency_ms: float


@dataclass(frozen=True)
class ExportResult:
    folder: Path
    mix: str
    seeds: list[int]
    device: str
    steps: list[Step]  # The first is the run as it was trained, and the last is the export.
    vocabulary: Vocabulary | None
    notes: list[str]
    majority: Scores  # Of always giving the commonest answer, on the same questions.
    averaged: bool  # Whether the seeds are one model.


@dataclass(frozen=True)
class CardFacts:
    """All that a model card tells."""

    export: ExportResult
    manifest: Manifest
    forms: dict[str, Form]
    study: StudyResult
    mix: MixResult
    sources: list[Source]
