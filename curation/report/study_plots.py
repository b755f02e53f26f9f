"""A study's figures, each an SVG image in a data URL."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from curation.report.study_words import TONES
from curation.studies.metrics import METRIC_NAMES
from curation.studies.results import Comparison, Performance, Search, StudyResult

Arguments = ParamSpec("Arguments")

_TONES = {"good": "#1a7f37", "bad": "#cf222e", "muted": "#59636e"}
_SERIES = ["#0969da", "#e16f24", "#8250df", "#1b7c83", "#bf3989", "#9a6700", "#54aeff", "#24292f"]
_RULE = "#afb8c1"
_HALF = (5.2, 3.3)
_LABEL = 32
_STYLE = {
    "svg.fonttype": "none", "svg.hashsalt": "curate", "text.parse_math": False, "font.size": 9,
    "axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": _RULE, "axes.labelcolor": _TONES["muted"],
    "xtick.color": _TONES["muted"], "ytick.color": _TONES["muted"], "legend.frameon": False,
    "axes.prop_cycle": mpl.cycler(color=_SERIES * 3, linestyle=["-"] * 8 + ["--"] * 8 + [":"] * 8),
    "figure.constrained_layout.use": True,
}  # fmt: skip


def _image(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def drawn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        svg = io.BytesIO()
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # The browser sets the text, in fonts of its own.
            draw(*args, **kwargs).savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"

    return drawn


@_image
def forest(comparisons: Sequence[Comparison]) -> Figure:
    """A panel for each metric and set of questions, and in it a line for each candidate."""
    labels = list(dict.fromkeys(each.label for each in comparisons))
    panels = list(dict.fromkeys((each.metric, each.on) for each in comparisons))
    figure = Figure(figsize=(10.8, 1.0 + 0.36 * len(labels)))
    for axes, (metric, on) in zip(figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels, strict=True):
        scale = 100 if metric == "accuracy" else 1
        axes.axvline(0, color=_RULE, linewidth=1)
        for each in (each for each in comparisons if (each.metric, each.on) == (metric, on)):
            row, colour = labels.index(each.label), _TONES[TONES[each.verdict]]
            axes.hlines(row, *np.multiply(each.interval, scale), color=colour, linewidth=2)
            axes.scatter(each.delta * scale, row, color=colour, s=42, zorder=3)
        axes.set_title(f"{METRIC_NAMES[metric]}, on {on}", loc="left", fontweight="bold", fontsize=10)
        axes.set_xlabel("points, better →" if metric == "accuracy" else "← better")
        axes.set_yticks(range(len(labels)), list(map(_label, labels)), color="black", fontsize=10)
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
    return figure


@_image
def training(result: StudyResult) -> Figure:
    figure, axes = _half("questions trained on", "training loss, mean over seeds")
    for mix in result.mixes:
        losses = np.mean([run.loss for run in mix.runs], axis=0)
        axes.plot(np.linspace(0, mix.budget, len(losses) + 1)[1:], losses)
    return _legend(figure, axes, [mix.name for mix in result.mixes])


@_image
def calibration(performances: Sequence[Performance]) -> Figure:
    figure, axes = _half("confidence", "accuracy")
    for each in performances:
        confidence, accuracy, share = np.transpose(each.reliability)
        filled = share >= min(0.01, share.max())  # A bin of a few questions is all noise.
        axes.plot(confidence[filled], accuracy[filled], marker="o", markersize=3.5)
    _legend(figure, axes, [each.name for each in performances])
    axes.axline((0, 0), (1, 1), color=_RULE, linewidth=1, zorder=0)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


@_image
def rows(result: StudyResult) -> Figure:
    figure, axes = _half("questions trained on", "development accuracy", (10.8, 3.3))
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
    return _legend(figure, axes, ["all families", *families])


@_image
def trials(search: Search) -> Figure:
    figure = Figure(figsize=(10.8, 4.2))
    losses, weights = figure.subplots(2, sharex=True)
    for number, trial in enumerate(search.trials):
        size = 14 if trial.outcome == "explored" else 48
        losses.scatter(number, trial.nll, s=size, color=_TONES[TONES[trial.outcome]])
    losses.axhline(search.trials[0].nll, color=_RULE, linewidth=1, zorder=0)
    losses.set_ylabel("development log-loss")
    below, bars = np.zeros(len(search.trials)), []
    for place, family in enumerate(search.start):
        shares = [trial.weights[family] for trial in search.trials]
        colour, alpha = _SERIES[place % len(_SERIES)], 0.85 / (1 + place // len(_SERIES))
        bars.append(weights.bar(range(len(shares)), shares, 0.6, bottom=below, color=colour, alpha=alpha))
        below = below + shares
    weights.set(xlabel="trial", ylabel="share of the budget")
    weights.xaxis.set_major_locator(MaxNLocator(integer=True))
    weights.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(bars[::-1], list(map(_label, search.start))[::-1], loc="outside right center")
    return figure


def _half(x: str, y: str, size: tuple[float, float] = _HALF) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size)
    return figure, figure.add_subplot(xlabel=x, ylabel=y)


def _legend(figure: Figure, axes: Axes, names: Sequence[str]) -> Figure:
    wide = figure.get_figwidth() > _HALF[0]
    if not wide:  # The legend goes below, and must not squeeze the plot.
        figure.set_figheight(_HALF[1] + 0.1 * len(names))
    place = "outside right center" if wide else "outside lower center"
    figure.legend(axes.lines, list(map(_label, names)), loc=place, ncols=1 if wide else 2)
    return figure


def _label(text: str) -> str:
    """A user's name for something, short enough to fit and with nothing that XML forbids."""
    text = "".join(char if char.isprintable() else "\ufffd" for char in text)
    return text if len(text) <= _LABEL else f"{text[:10]}…{text[11 - _LABEL :]}"
