"""The rule by which `curate depth` recommends a torso and a layer."""

from collections.abc import Sequence

from curation.studies.depth_results import COMPARED, LayerScores, Profile
from curation.studies.results import Comparison, Interval, Metric
from curation.studies.scoreboard import Pair, ScoredPart
from curation.studies.statistics import estimate


def entrant(model: str, layer: int) -> str:
    """The name under which a sheet holds one layer's marks."""
    return f"{model} at layer {layer}"


def profile(sheet: ScoredPart, model: str, depth: int, layers: Sequence[int], cut: int) -> Profile:
    def pair(baseline: int, candidate: int) -> Pair:
        return Pair(model, entrant(model, baseline), entrant(model, candidate))

    scores = [_layer_scores(sheet, model, layer) for layer in layers]
    best = min(scores, key=lambda each: each.development.nll).layer
    # Each layer less is a smaller and faster decider, so a tie goes to the lower one.
    behind = {layer: sheet.difference(pair(best, layer), "nll") for layer in layers}
    recommended = min(layer for layer, gap in behind.items() if gap.mean <= gap.error)
    # The layer was picked on these questions, so the interval must hold for any that might have been.
    among, deepest = len(COMPARED) * (len(layers) - 1), layers[-1]
    against = [sheet.compare(pair(deepest, recommended), each, among) for each in COMPARED if recommended != deepest]
    return Profile(model, depth, scores, best, recommended, against, cut)


def compare_torsos(sheet: ScoredPart, profiles: Sequence[Profile]) -> tuple[Profile, list[Comparison]]:
    """The torso with the least log-loss at its recommended layer, and how it compares with each of the others."""
    best = min(profiles, key=lambda each: each.chosen.development.nll)
    winner = entrant(best.model, best.recommended)
    pairs = [Pair(best.model, entrant(each.model, each.recommended), winner) for each in profiles if each is not best]
    among = len(COMPARED) * len(profiles) * len(pairs) // 2
    return best, [sheet.compare(pair, metric, among) for pair in pairs for metric in COMPARED]


def _layer_scores(sheet: ScoredPart, model: str, layer: int) -> LayerScores:
    marks = sheet.marks[entrant(model, layer)]
    low, high = estimate(sheet.key, marks.nll).interval()
    intervals: dict[Metric, Interval] = {"accuracy": sheet.accuracy_interval(marks), "nll": (max(low, 0.0), high)}
    return LayerScores(layer, sheet.key.scores(marks), intervals, sheet.split(marks, sheet.key.families))
