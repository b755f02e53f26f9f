"""Figures in one style, each an SVG image in a data URL, so that a page needs no other file."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

Arguments = ParamSpec("Arguments")

COLOURS = {"good": "#1a7f37", "bad": "#cf222e", "muted": "#59636e"}
SERIES = ["#0969da", "#e16f24", "#8250df", "#1b7c83", "#bf3989", "#9a6700", "#54aeff", "#24292f"]
RULE = "#afb8c1"
WIDE, HALF = 10.8, (5.2, 3.0)  # Inches.
_LABEL = 32
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none", "svg.hashsalt": "curate", "text.parse_math": False, "font.size": 9,
    "axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": RULE, "axes.labelcolor": COLOURS["muted"],
    "xtick.color": COLOURS["muted"], "ytick.color": COLOURS["muted"], "legend.frameon": False,
    "axes.prop_cycle": cycler(color=SERIES * 3, linestyle=["-"] * 8 + ["--"] * 8 + [":"] * 8),
    "figure.constrained_layout.use": True,
}  # fmt: skip


def image(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def drawn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        svg = io.BytesIO()
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # The browser sets the text, in fonts of its own.
            draw(*args, **kwargs).savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"

    return drawn


def plot(x: str, y: str, size: tuple[float, float] = HALF) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size)
    return figure, figure.add_subplot(xlabel=x, ylabel=y)


def legend(figure: Figure, axes: Axes, names: Sequence[str]) -> Figure:
    columns = int(figure.get_figwidth() / 2.4)
    figure.set_figheight(figure.get_figheight() + 0.2 * len(names) / columns)  # Or it would squeeze the plot.
    figure.legend(axes.lines, list(map(label, names)), loc="outside lower center", ncols=columns)
    return figure


def label(text: str) -> str:
    """A user's name for something, short enough to fit and with nothing that XML forbids."""
    text = "".join(char if char.isprintable() else "\ufffd" for char in text)
    return text if len(text) <= _LABEL else f"{text[:10]}…{text[11 - _LABEL :]}"
