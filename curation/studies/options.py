"""What every study takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curation import defaults
from sources.errors import CurateError
from sources.formats.table import Table
from sources.io.memory import Data
from trainer.settings import Settings

EVAL_SIZE = 300
COMPARISON_SEEDS = 3
_LIMITS = {"seeds": 1000, "budget": 100_000_000, "epochs": 1000, "eval_size": 10_000_000}


@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    probe: Settings = field(default_factory=Settings)

    seeds: int | None = None  # Default: three for a comparison, one for a single mix.
    budget: int | None = None  # Questions that each run trains on. Default: as many as the smallest mix has.
    epochs: float | None = None  # Equal epochs, in place of an equal budget.

    eval_size: int | None = None  # Held-out questions a family, at most. Default: 300, or all of an `eval_on` file.
    eval_on: Data = None  # Scored in place of the mixes' own held-out rows.
    unseen: Sequence[str] | None = None  # Families to score that no mix holds. Default: two, in a comparison.
    benchmarks: Data = None  # Beside the default, which is $CURATE_BENCHMARK or else JevBench. An empty list: none.
    only_benchmarks: Data = None  # In place of the default.

    table: Table | None = None  # How to read any of those, or a mix, that is a table.
    data_dir: Path | None = None
    out: Path | str = defaults.STUDY
    engine: str = "local"

    def __post_init__(self) -> None:
        for name, most in _LIMITS.items():
            value = getattr(self, name)
            if value is not None and not 0 < value <= most:
                raise CurateError(f"--{name.replace('_', '-')} must be more than 0 and at most {most:,}, not {value}.")
        if self.budget and self.epochs:
            raise CurateError("Give --budget for equal training or --epochs for equal passes, not both.")

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "StudyOptions":
        """Keywords such as `model` and `layer` go to the probe's settings."""
        settings = {name: value for name, value in keywords.items() if name in Settings.__struct_fields__}
        rest = {name: value for name, value in keywords.items() if name not in settings}
        return cls(probe=Settings(**settings), **rest)

    def budgets(self, sizes: Sequence[int]) -> list[int]:
        """How many questions to train on, for mixes of these sizes."""
        if self.epochs:
            return [max(1, round(self.epochs * size)) for size in sizes]
        return [self.budget or min(sizes)] * len(sizes)
