"""What an audit says."""

from dataclasses import dataclass, field
from typing import Literal

import msgspec

from generators.shortcuts import Shortcut
from sources.family import Partition

Severity = Literal["serious", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("serious", "warning", "note")
EXAMPLES = 3


class Row(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    file: str
    row: int  # The n-th of its file, from 1.
    line: int
    id: str | None = None  # The user's own.
    matches: "Row | None" = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f" (id {self.id})" if self.id else "")


@dataclass(frozen=True)
class Finding:
    severity: Severity
    kind: str
    family: str | None  # None where it is about the whole set.
    share: float  # How much of the whole set it touches.
    message: str
    examples: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # Every row that it is about, where it is about rows.


@dataclass(frozen=True)
class MakeUp:
    family: str
    records: dict[Partition, int]
    questions: dict[str, int]  # By type.
    words: dict[str, int]  # In a state: the median, the 95th percentile and the most.
    labels: dict[str, int]
    positions: dict[int, int]  # How often the right option of a choice stands at each place, from 1.
    shortcuts: list[Shortcut]
    same_options: bool  # Whether all its questions have one set of options, as a table of classes does.


@dataclass(frozen=True)
class Audit:
    records: int
    findings: list[Finding]  # The worst first.
    families: list[MakeUp]
