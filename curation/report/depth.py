"""What `curate depth` found, in words, in a plot and as one offline HTML page."""

import shlex
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from curation.report.figures import image, legend
from curation.report.grid import Grid
from curation.report.page import render
from curation.report.study_words import METRIC_NAMES, TONES, Finding, effect, reach
from curation.studies.depth_results import COMPARED, DepthResult, LayerScores, Profile
from curation.studies.results import Comparison


def depth_page(result: DepthResult) -> str:
    return render(
        "depth.html",
        result=result,
        recommendation=recommendation(result),
        findings=findings(result),
        method=method(result),
        plot=_plot(result.torsos),
        layers=layers,
    )


def recommendation(result: DepthResult) -> str:
    return f"Recommended: --model {shlex.quote(result.model)} --layer {result.layer}"


def findings(result: DepthResult) -> list[Finding]:
    found = [
        _of(torso.against_deepest, f"layer {torso.layers[-1].layer}")
        if torso.against_deepest
        else Finding("muted", f"{torso.model}: no lower layer is as good as layer {torso.recommended}.")
        for torso in result.torsos
        if len(torso.layers) > 1
    ]
    others = groupby(result.comparisons, key=lambda each: each.baseline)
    found += [_of(comparisons, other) for other, comparisons in others]
    if result.majority is not None:
        best = next(torso for torso in result.torsos if torso.model == result.model).chosen
        beaten = best.intervals["accuracy"][0] > result.majority
        ending = "." if beaten else ", and the recommended layer is not clearly better."
        text = f"Always giving the commonest answer gets {result.majority:.1%}{ending}"
        found.append(Finding("muted" if beaten else "bad", text))
    return found


def method(result: DepthResult) -> str:
    scored = result.torsos[0].chosen.development.questions
    return (
        f"On each layer of a frozen torso, {result.seeds} {result.head} head{'s' * (result.seeds > 1)} trained on "
        f"{result.budget:,} questions of {result.mix} and scored on {scored:,} development questions, with families "
        "weighing the same. The layer recommended is the lowest whose log-loss is within one standard error of the "
        "best. An adapter can move the best layer: confirm a close call with `curate train-probe`."
    )


def layers(torso: Profile) -> Grid:
    columns = ["layer", "accuracy", "95% interval", "log-loss", "95% interval", "Brier", ""]
    return Grid(f"{torso.model}, {torso.depth} layers", columns, [_cells(torso, each) for each in torso.layers], 0)


def _cells(torso: Profile, scores: LayerScores) -> list[str]:
    marks = {"best": torso.best, "recommended": torso.recommended}
    return [
        str(scores.layer),
        f"{scores.development.accuracy:.1%}",
        "{:.1%} to {:.1%}".format(*scores.intervals["accuracy"]),
        f"{scores.development.nll:.3f}",
        "{:.3f} to {:.3f}".format(*scores.intervals["nll"]),
        f"{scores.development.brier:.3f}",
        ", ".join(mark for mark, layer in marks.items() if layer == scores.layer),
    ]


def _of(comparisons: Iterable[Comparison], other: str) -> Finding:
    nll, accuracy = comparisons
    verdict = f"against {other} is inconclusive" if nll.verdict == "inconclusive" else f"is {nll.verdict} than {other}"
    text = f"{nll.candidate} {verdict}: log-loss {effect(nll)}, accuracy {effect(accuracy)} points."
    text += reach(nll)
    return Finding(TONES[nll.verdict], text)


@image
def _plot(torsos: Sequence[Profile]) -> Figure:
    figure = Figure(figsize=(10.8, 3.6))
    left, right = figure.subplots(1, 2)
    for axes, metric in zip((right, left), COMPARED, strict=True):
        for torso in torsos:
            read = [each.layer for each in torso.layers]
            (line,) = axes.plot(read, [getattr(each.development, metric) for each in torso.layers], marker=".")
            low, high = np.transpose([each.intervals[metric] for each in torso.layers])
            axes.fill_between(read, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
            chosen = getattr(torso.chosen.development, metric)
            axes.scatter(torso.recommended, chosen, s=110, facecolors="none", edgecolors=line.get_color(), zorder=3)
        axes.set(xlabel="layer", ylabel=f"development {METRIC_NAMES[metric]}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    left.yaxis.set_major_formatter(PercentFormatter(1))
    return legend(figure, left, [torso.model for torso in torsos])
