"""What a build records about itself. It holds no time and no absolute path, so one recipe gives one manifest."""

from collections import Counter
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from curation.build.draw import Tally
from curation.build.recipe import Recipe
from sources.family import About, Partition
from sources.mix import FORMAT, FORMAT_VERSION


@dataclass(frozen=True)
class Drawn:
    about: About
    inputs: list[str]  # The SHA-256 of each file that was read.
    partitions: dict[Partition, Tally]
    conflicts: dict[str, dict[str, str]]  # For each text with different labels, the label by record id.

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
    guard: dict[str, Any] | None  # None if the build was not guarded.

    def shortfalls(self) -> list[str]:
        """Where a family had fewer records than were asked for."""
        return [
            f"{name} has only {tally.records:,} of the {tally.asked:,} {partition} records asked for."
            for name, family in self.families.items()
            for partition, tally in family.partitions.items()
            if tally.missing
        ]

    def how_guarded(self) -> str:
        if self.guard is None:
            return "Not checked against any benchmark."
        names = [f"{b['name']} ({b['caveat'] or format(b['items'], ',') + ' items'})" for b in self.guard["benchmarks"]]
        unchecked = f" {len(short):,} items are too short to check." if (short := self.guard["unchecked"]) else ""
        return f"Guarded against {', '.join(names)}.{unchecked}"

    def why_dropped(self) -> str:
        dropped = sum((family.dropped for family in self.families.values()), Counter[str]())
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in dropped.most_common())
        return f"Dropped: {reasons}." if reasons else ""
