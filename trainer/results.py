"""What the trainer hands back. Importing this loads no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np


class Execution(msgspec.Struct, frozen=True):
    """How the torso is run."""

    name: str  # "padded", "packed" or "graphed"
    kernels: list[str]
    precision: str

    def __str__(self) -> str:
        return f"{self.name} path in {self.precision} ({', '.join(self.kernels)})"


class Training(msgspec.Struct, frozen=True):
    """What went into a probe. `cut` counts the questions that passed the window, each once."""

    questions: int = 0
    tokens: int = 0
    seconds: float = 0.0
    cut: int = 0
    loss: list[float] = []  # The mean over each twentieth of the run.
    failure: str | None = None  # Why the run is no evidence about its data, as a clause for users.


@dataclass(frozen=True)
class Predictions:
    """One entry a question, in the order of the records; probabilities are in the order of `question.keys`."""

    probabilities: list[np.ndarray]
    cut: list[bool]
    # Of the state, the instructions and the options. Stored predictions have none.
    tokens: list[int] = field(default_factory=list)


def ensemble(members: Sequence[Predictions]) -> Predictions:
    """The mean of several probes' probabilities for the same questions."""
    return Predictions(
        [np.mean(each, axis=0) for each in zip(*(member.probabilities for member in members), strict=True)],
        [any(each) for each in zip(*(member.cut for member in members), strict=True)],
        members[0].tokens,
    )
