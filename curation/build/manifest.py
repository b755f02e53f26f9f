"""What a build records about itself. It holds no time and no absolute path, so one recipe gives one manifest."""

from collections import Counter
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from curation.build.recipe import Recipe
from curation.teachers.results import Credit, Rewritten
from sources.family import About, Partition
from sources.io.versions import read_stored
from sources.mix import FORMAT, FORMAT_VERSION, MANIFEST, Mix


@dataclass
class Tally:
    asked: int | None  # None means all that there is.
    records: int = 0
    questions: int = 0
    dropped: dict[str, int] = field(default_factory=dict)  # Records, by reason.

    @property
    def missing(self) -> int:
        return 0 if self.asked is None else max(0, self.asked - self.records)


@dataclass
class Drawn:
    about: About
    inputs: list[str]  # The SHA-256 of each file that was read.
    partitions: dict[Partition, Tally]
    conflicts: dict[str, dict[str, str]]  # For each text with different labels, the label by record id.
    changed: dict[str, int] = field(default_factory=dict)  # Labels that were not taken as they stood, by change.
    teachers: list[Credit] = field(default_factory=list)
    rewritten: Rewritten | None = None

    @property
    def dropped(self) -> Counter[str]:
        return sum((Counter(tally.dropped) for tally in self.partitions.values()), Counter())


@dataclass(frozen=True)
class File:
    records: int
    questions: int
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    curate_version: str = field(default_factory=lambda: version("decision-curate"))
    recipe: Recipe
    files: dict[str, File]
    families: dict[str, Drawn]
    dedup: str
    guard: dict[str, Any] | None  # The guard's summary, or None if the build was not guarded.
    inputs: dict[str, str] = field(default_factory=dict)  # The SHA-256 of corrections, a target and generators.
    long_states: int = 0  # Records that Kev's trainer would drop by default.

    @property
    def dropped(self) -> Counter[str]:
        return sum((family.dropped for family in self.families.values()), Counter[str]())


def manifest_of(mix: Mix) -> Manifest | None:
    """None unless curate built the mix."""
    return read_stored(mix.path / MANIFEST, Manifest, FORMAT_VERSION, "Build the mix again.") if mix.built else None
