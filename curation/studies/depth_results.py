"""What `curate depth` found. This is what `--json` prints and `depth.json` holds."""

from dataclasses import dataclass

from curation.studies.results import Comparison, Interval, Metric, Scores

FORMAT_VERSION = 1
COMPARED: tuple[Metric, ...] = ("nll", "accuracy")


@dataclass(frozen=True)
class LayerScores:
    layer: int
    development: Scores
    intervals: dict[Metric, Interval]
    by_family: dict[str, Scores]


@dataclass(frozen=True)
class Profile:
    """One torso's scores by layer."""

    model: str
    depth: int
    layers: list[LayerScores]
    best: int  # The layer with the least log-loss.
    recommended: int  # The lowest within one standard error of the best.
    against_deepest: list[Comparison]  # The recommended layer less the deepest that was read, unless they are one.
    cut: int

    @property
    def chosen(self) -> LayerScores:
        return next(each for each in self.layers if each.layer == self.recommended)


@dataclass(frozen=True, kw_only=True)
class DepthResult:
    format_version: int = FORMAT_VERSION
    mix: str
    report: str
    head: str
    seeds: int
    budget: int
    model: str  # With `layer`, the recommendation.
    layer: int
    majority: float | None = None  # The accuracy of always giving the commonest answer.
    torsos: list[Profile]
    comparisons: list[Comparison]  # The recommended torso less each other one, each at its recommended layer.
    notes: list[str]
