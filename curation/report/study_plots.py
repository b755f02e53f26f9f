"""The figures of a study's report."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from curation.report.figures import COLOURS, HALF, RULE, SERIES, WIDE, image, label, legend, plot
from curation.report.study_words import METRIC_NAMES, TONES, name
from curation.studies.results import Comparison, Performance, Search, StudyResult

_FEWEST_IN_BIN = 10  # A bin of fewer questions is all noise, and the curve passes it by.


@image
def forest(comparisons: Sequence[Comparison]) -> Figure:
    """A panel for each metric and set of questions, and in it a line for each candidate."""
    labels = list(dict.fromkeys(each.label for each in comparisons))
    panels = list(dict.fromkeys((each.metric, each.on) for each in comparisons))
    figure = Figure(figsize=(WIDE, 1.0 + 0.36 * len(labels)))
    for axes, (metric, on) in zip(figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels, strict=True):
        scale = 100 if metric == "accuracy" else 1
        axes.axvline(0, color=RULE, linewidth=1)
        for each in (each for each in comparisons if (each.metric, each.on) == (metric, on)):
            row, colour = labels.index(each.label), COLOURS[TONES[each.verdict]]
            axes.hlines(row, *np.multiply(each.interval, scale), color=colour, linewidth=2)
            axes.scatter(each.delta * scale, row, color=colour, s=42, zorder=3)
        axes.set_title(f"{METRIC_NAMES[metric]}, on {on}", loc="left", fontweight="bold", fontsize=10)
        axes.set_xlabel("points, better →" if metric == "accuracy" else "← better")
        axes.set_yticks(range(len(labels)), list(map(label, labels)), color="black", fontsize=10)
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
    return figure


@image
def training(result: StudyResult) -> Figure:
    figure, axes = plot("questions trained on", "training loss, mean over seeds", (HALF[0], HALF[1] + 0.8))
    for mix in result.mixes:
        losses = np.mean([run.loss for run in mix.sound_runs or mix.runs], axis=0)
        axes.plot(np.linspace(0, mix.budget, len(losses) + 1)[1:], losses)
    return legend(figure, axes, list(map(name, result.mixes)))


@image
def calibration(performances: Sequence[Performance]) -> Figure:
    """The curves, over the number of questions behind each of their points."""
    figure = Figure(figsize=(HALF[0], HALF[1] + 0.8))
    axes, counts = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    width = 0.09 / len(performances)
    for place, each in enumerate(performances):
        confidence, accuracy, _ = np.transpose(each.reliability)
        filled = np.array(each.reliability_counts) >= min(_FEWEST_IN_BIN, max(each.reliability_counts))
        (line,) = axes.plot(confidence[filled], accuracy[filled], marker="o", markersize=3.5)
        axes.scatter(confidence[~filled], accuracy[~filled], s=12, facecolors="none", edgecolors=line.get_color())
        bins = np.minimum(np.floor(confidence * 10 + 1e-9), 9) / 10
        bars = counts.bar(
            bins + 0.005 + place * width, each.reliability_counts, width, align="edge", color=line.get_color()
        )
        if len(performances) == 1:
            counts.bar_label(bars, fontsize=8, color=COLOURS["muted"])
    legend(figure, axes, list(map(name, performances)))
    axes.axline((0, 0), (1, 1), color=RULE, linewidth=1, zorder=0)
    axes.set(xlim=(0, 1), ylim=(-0.02, 1.02), ylabel="accuracy")
    counts.set(xlabel="confidence", ylabel="questions")
    counts.margins(y=0.25)
    for axis in (counts.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


@image
def rows(result: StudyResult) -> Figure:
    figure, axes = plot("questions trained on", "development accuracy", (WIDE, 3.3))
    questions = [point.questions for point in result.curve]
    (line,) = axes.plot(questions, [point.development.accuracy for point in result.curve], marker="o", linewidth=2.5)
    axes.fill_between(
        questions, *np.transpose([point.interval for point in result.curve]), color=line.get_color(), alpha=0.12
    )
    families = [family.name for family in result.evaluation if family.trained_by]
    for family in families:
        axes.plot(questions, [point.by_family[family].accuracy for point in result.curve], linewidth=1)
    axes.set_xscale("log")
    axes.set_xticks(questions, [f"{count:,}" for count in questions])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if result.majority:
        axes.axhline(result.majority.development.accuracy, color=RULE, linestyle="--")
    return legend(figure, axes, ["all families", *families, *(["majority"] if result.majority else [])])


@image
def trials(search: Search) -> Figure:
    figure = Figure(figsize=(WIDE, 4.2))
    losses, weights = figure.subplots(2, sharex=True)
    for number, trial in enumerate(search.trials):
        size = 14 if trial.outcome == "explored" else 48
        losses.scatter(number, trial.nll, s=size, color=COLOURS[TONES[trial.outcome]])
    losses.axhline(search.trials[0].nll, color=RULE, linewidth=1, zorder=0)
    losses.set_ylabel("development log-loss")
    below, bars = np.zeros(len(search.trials)), []
    for place, family in enumerate(search.start):
        shares = [trial.weights[family] for trial in search.trials]
        colour, alpha = SERIES[place % len(SERIES)], 0.85 / (1 + place // len(SERIES))
        bars.append(weights.bar(range(len(shares)), shares, 0.6, bottom=below, color=colour, alpha=alpha))
        below = below + shares
    weights.set(xlabel="trial", ylabel="share of the budget")
    weights.xaxis.set_major_locator(MaxNLocator(integer=True))
    weights.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(bars[::-1], list(map(label, search.start))[::-1], loc="outside right center")
    return figure
