"""A probe: an adapter, a head and temperatures, over a pretrained torso that it names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from sources.errors import CurateError
from sources.io.output import sha256
from sources.io.versions import read_stored, write_stored
from sources.record import Record
from trainer.calibration import UNCALIBRATED
from trainer.results import Predictions, Training
from trainer.scorer import Scorer
from trainer.settings import HEADS, PRECISIONS, Setup

FORMAT_VERSION = 3  # Earlier versions read as they are: what their setup lacks has a default that matches them.
CARD, WEIGHTS = "probe.json", "probe.safetensors"


class Card(msgspec.Struct):
    """What probe.json holds."""

    format_version: int
    setup: Setup
    training: Training
    temperatures: dict[str, Annotated[float, msgspec.Meta(gt=0)]]
    sha256: str


@dataclass(eq=False)
class Probe:
    setup: Setup
    weights: dict[str, Tensor] = field(repr=False)
    training: Training
    # The trainer's one scorer with these weights merged in, good until another probe is scored.
    scorer: Callable[["Probe"], Scorer] = field(repr=False)
    temperatures: dict[str, float] = field(default_factory=UNCALIBRATED.copy)

    def calibrate(self, records: Sequence[Record]) -> None:
        """Fit a temperature for each question type, on records that the probe was not trained on."""
        self.temperatures = self.scorer(self).temperatures(records)

    def predict(self, records: Sequence[Record]) -> Predictions:
        return self.scorer(self).predict(records, self.temperatures)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        save_file(self.weights, folder / WEIGHTS)
        card = Card(FORMAT_VERSION, self.setup, self.training, self.temperatures, sha256(folder / WEIGHTS))
        write_stored(folder / CARD, card)


def read_card(folder: Path) -> Card:
    if not (folder / CARD).is_file():
        raise CurateError(f"{folder} is not a probe: it has no {CARD}.")
    card = read_stored(folder / CARD, Card, FORMAT_VERSION, "Train the probe again.")
    known = card.setup.head in HEADS and card.setup.precision in PRECISIONS
    if not known or set(card.temperatures) != set(UNCALIBRATED):
        raise CurateError(f"{folder / CARD} is damaged (its head, precision or temperatures). Train the probe again.")
    return card


def read_weights(folder: Path, card: Card) -> dict[str, Tensor]:
    if not (folder / WEIGHTS).is_file() or sha256(folder / WEIGHTS) != card.sha256:
        raise CurateError(f"{folder / WEIGHTS} is missing or damaged. Train the probe again.")
    try:
        return load_file(folder / WEIGHTS)
    except SafetensorError as error:
        raise CurateError(f"{folder / WEIGHTS} is damaged ({error}). Train the probe again.") from None
