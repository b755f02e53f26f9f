"""A teacher's opinion on what another command has found: suspect labels, and rows that resemble benchmark items."""

from collections.abc import Sequence
from dataclasses import dataclass

from curation.teachers.answers import Case, Failed, Reading
from curation.teachers.opening import open_reader
from curation.teachers.panel import verdicts
from curation.teachers.results import Usage
from curation.teachers.session import Session
from curation.teachers.settings import Limits, NamedTeacher, as_teachers
from sources.progress import Progress, silent
from sources.record import Noul

_SAME_ITEM = Noul(
    instructions="Does the training row restate the test item, in other words or in another language?",
    criteria={
        "false": "They only share a subject or a form. The facts, or what is asked, differ.",
        "true": "They pose the same problem, so that the answer to one gives the answer to the other.",
    },
)


@dataclass(frozen=True)
class Opinion:
    answer: str | None  # An option's key: "true" or "false" for a yes or no.
    probability: float | None  # Of that answer.
    reason: str | None = None  # Why there is no answer.


@dataclass(frozen=True)
class Opinions:
    teachers: list[str]
    opinions: list[Opinion]  # One for each thing that was asked about.
    usage: Usage


def ask_about(
    cases: Sequence[Case],
    teacher: NamedTeacher | Sequence[NamedTeacher],
    limits: Limits | None = None,
    progress: Progress = silent,
) -> Opinions:
    """The teachers' own answer to each question. They see neither its label nor any suggestion."""
    with Session(limits, progress) as session:
        readers = [open_reader(each, session) for each in as_teachers(teacher)]
        found = verdicts(readers, cases, "Asking the teacher")
    return Opinions([reader.name for reader in readers], [_opinion(verdict.label) for verdict in found], session.usage)


def ask_if_same(
    pairs: Sequence[tuple[str, str]],
    teacher: NamedTeacher | Sequence[NamedTeacher],
    limits: Limits | None = None,
    progress: Progress = silent,
) -> Opinions:
    """For each row and benchmark item, whether the row restates the item."""
    cases = [Case(f"Training row:\n{row}\n\nTest item:\n{item}", _SAME_ITEM) for row, item in pairs]
    return ask_about(cases, teacher, limits, progress)


def _opinion(label: Reading | Failed) -> Opinion:
    if isinstance(label, Failed):
        return Opinion(None, None, label.reason)
    return Opinion(label.answer, round(max(label.probabilities.values()), 4))
