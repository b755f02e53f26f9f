"""What runs with a teacher report."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec


@dataclass
class Usage:
    """What one run asked of all its teachers."""

    estimated: bool = False  # In a dry run, the requests and tokens are those that it would send.
    requests: int = 0  # Retries included.
    cached: int = 0  # Answers that came from the cache.
    input_tokens: int = 0
    output_tokens: int = 0
    failed: Counter[str] = field(default_factory=Counter)  # Requests that brought no answer, by reason.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Agreement:
    """How often a teacher gives the label that a question already has."""

    teacher: str
    questions: int
    answered: int
    agreed: int
    share: float | None  # Of those answered.
    interval: tuple[float, float] | None  # 95%, by Wilson's method.
    majority: float | None  # What always giving the commonest label would reach on them.


@dataclass(frozen=True)
class Labelled:
    out: Path | None  # None in a dry run.
    teachers: list[str]
    rows: int
    labelled: int  # Rows that the teachers labelled.
    had_labels: int  # Rows that are written with the labels that they came with.
    notes: dict[str, int]  # Labels of the input that were read as another, or as none.
    set_aside: dict[str, int]  # Rows, by reason.
    set_aside_file: Path | None
    labels: dict[str, int]  # How often the teachers gave each answer.
    soft: bool  # Whether any target is more than a copy of its label.
    agreement: list[Agreement]
    usage: Usage


@dataclass(frozen=True)
class Written:
    out: Path | None  # None in a dry run.
    teacher: str
    reader: str
    asked: dict[str, int]  # Rows, by label.
    kept: dict[str, int]
    rejected: dict[str, int]  # Texts, by reason.
    usage: Usage


@dataclass
class Rewritten:
    """One family's share of a build. A group that fails a check stays as it was, so no record is lost."""

    teacher: str
    reader: str
    prompt: str
    kept: int = 0  # Records.
    rejected: dict[str, int] = field(default_factory=Counter)  # Records, by reason.


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a row records of a teacher, under `_meta.teacher`."""

    work: Literal["labelled", "written", "rewritten"]
    models: tuple[str, ...]
    prompt: str
    reader: str | None = None  # The model that gave the blind second reading.
    rejected: float | None = None  # The share of its run's rows that failed a check.
    questions: tuple[str, ...] = ()  # Those that it labelled, where the record came with other labels.


class Credit(msgspec.Struct, frozen=True):
    """So many records of a family bear this mark."""

    mark: Mark
    records: int
