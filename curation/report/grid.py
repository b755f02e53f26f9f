"""A table of words and figures, laid out once for both the terminal and a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Tone = Literal["good", "bad", "muted"]


class Cell(NamedTuple):
    text: str
    tone: Tone


Row = Sequence[str | Cell]


@dataclass(frozen=True)
class Grid:
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]  # An empty row is a gap.
    left: int = 1  # How many columns hold words. The rest hold figures.
    caption: str = ""


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
