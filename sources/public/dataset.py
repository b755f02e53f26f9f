"""What is declared about a public dataset."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from sources.family import About
from sources.record import Question

Row = dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    about: About  # `origin` is the Hub id.
    ask: Callable[[Row, Random], dict[str, Question]]
    noun: str  # What one of its texts is called.
    text: str = "text"  # The column that becomes the state. Rows that share it are one group.
    label: str = "label"
    others: tuple[str, ...] = ()  # Further columns that `ask` reads. Those of text are part of a row's identity.
    held_out: str = "test"  # The split that development and test draw on.
    clean: Callable[[str], str] = str.strip
    sent: bool = False  # Whether its texts are something that a person sent.

    @property
    def columns(self) -> list[str]:
        return [self.text, self.label, *self.others]

    @property
    def splits(self) -> tuple[str, str]:
        return "train", self.held_out
