"""What any teacher gives back, and why it may give nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import msgspec

from sources.record import Content, Question

MALFORMED = "the reply was malformed"
CUT_OFF = "the reply was cut off"
REFUSED = "the teacher refused"
TOO_LONG = "too long for the teacher"
NOT_ACCEPTED = "the server did not accept the request"
SERVER_ERROR = "the server failed"
TIMED_OUT = "the server did not answer in time"
BUSY = "the server was busy"
UNREACHABLE = "the connection failed"
NOT_ASKED = "not asked in a dry run"


class Failed(msgspec.Struct, frozen=True):
    reason: str


class Case(NamedTuple):
    """One question about one state. No teacher is ever shown the question's label or target."""

    state: Content
    question: Question


@dataclass(frozen=True)
class Reading:
    probabilities: dict[str, float]  # By option key, averaged over the option orders.
    steady: bool = True  # Whether every option order gave the same answer.

    @property
    def answer(self) -> str | None:
        """The likeliest option, or None in a tie."""
        best, second = sorted(self.probabilities, key=self.probabilities.__getitem__, reverse=True)[:2]
        return best if self.probabilities[best] - self.probabilities[second] > 1e-6 else None

    @classmethod
    def mean(cls, readings: Sequence["Reading"]) -> "Reading":
        keys = readings[0].probabilities
        means = {key: sum(reading.probabilities[key] for reading in readings) / len(readings) for key in keys}
        return cls(means, all(reading.steady and reading.answer == readings[0].answer for reading in readings))


class Reader(Protocol):
    """A teacher of any kind."""

    @property
    def name(self) -> str:
        """The model's name, as rows record it. It holds no address."""
        ...

    def read(self, cases: Sequence[Case], title: str) -> list[Reading | Failed]:
        """Answer each case. `title` names the work on the progress bar."""
        ...


def turned(question: Question) -> list[str]:
    """The second order of the options. Levels are reversed, and all other options move, the middle one too."""
    keys = question.keys
    return keys[::-1] if question.type == "score" else keys[len(keys) // 2 :] + keys[: len(keys) // 2]
