"""What an audit says."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from generators.shortcuts import Shortcut
from sources.family import Partition
from sources.record import Record

Severity = Literal["serious", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("serious", "warning", "note")
EXAMPLES = 3


class Placed(NamedTuple):
    record: Record
    partition: Partition
    where: str  # Its file, and which record of the file it is.


@dataclass(frozen=True)
class Finding:
    severity: Severity
    kind: str
    family: str | None  # None where it is about the whole set.
    share: float  # How much of the whole set it touches.
    message: str
    examples: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class MakeUp:
    family: str
    records: dict[Partition, int]
    questions: dict[str, int]  # By type.
    words: dict[str, int]  # In a state: the median, the 95th percentile and the most.
    labels: dict[str, int]
    positions: dict[int, int]  # How often the right option of a choice stands at each place, from 1.
    shortcuts: list[Shortcut]


@dataclass(frozen=True)
class Audit:
    records: int
    findings: list[Finding]  # The worst first.
    families: list[MakeUp]
