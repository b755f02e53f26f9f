"""What `train_probe`, `ablate` and `search` all take."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curation import defaults
from sources.errors import CurateError

EVAL_SIZE = 300
COMPARISON_SEEDS = 3
_LIMITS = {"seeds": 1000, "budget": 100_000_000, "epochs": 1000, "eval_size": 10_000_000}


@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    # The probe. None leaves a setting to the trainer.
    model: str | None = None
    layer: int | None = None
    head: str | None = None
    device: str | None = None
    max_tokens: int | None = None
    learning_rate: float | None = None

    seeds: int | None = None  # Default: three for a comparison, one for a single mix.
    budget: int | None = None  # Questions that each run trains on. Default: as many as the smallest mix has.
    epochs: float | None = None  # Equal epochs, in place of an equal budget.

    eval_size: int = EVAL_SIZE  # Held-out questions a family, at most.
    eval_on: Path | str | None = None  # A mix whose held-out rows stand in for those of the mixes trained on.
    unseen: Sequence[str] | None = None  # Families to score that no mix holds. Default: two, in a comparison.
    benchmarks: Sequence[str | Path] | None = None  # Default: $CURATE_BENCHMARK, else JevBench. Empty: none.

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

    def budgets(self, sizes: Sequence[int]) -> list[int]:
        """How many questions to train on, for mixes of these sizes."""
        if self.epochs:
            return [max(1, round(self.epochs * size)) for size in sizes]
        return [self.budget or min(sizes)] * len(sizes)
