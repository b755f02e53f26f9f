"""Several teachers' answers to one question, made into a label or into a reason to give none."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from curation.teachers.answers import Case, Failed, Reader, Reading
from curation.teachers.results import Agreement

DISAGREE = "the teachers disagree"
UNDECIDED = "the answer changes with the order of the options, or is a tie"
UNSURE = "the teacher is not sure enough"
TOGETHER = "The teachers together"
_Z = 1.96


@dataclass(frozen=True)
class Verdict:
    readings: Sequence[Reading | Failed]  # One for each teacher.
    label: Reading | Failed


def verdicts(readers: Sequence[Reader], cases: Sequence[Case], title: str, min_confidence: float = 0) -> list[Verdict]:
    titles = [title] if len(readers) == 1 else [f"{title}, teacher {at + 1}" for at in range(len(readers))]
    by_reader = [reader.read(cases, its) for reader, its in zip(readers, titles, strict=True)]
    return [Verdict(readings, _label(readings, min_confidence)) for readings in zip(*by_reader, strict=True)]


def agreements(names: Sequence[str], cases: Sequence[Case], found: Sequence[Verdict]) -> list[Agreement]:
    """Each teacher's agreement with the cases' own labels, and where there are several, that of their joint labels."""
    if len(names) == 1:
        return [_agreement(names[0], cases, [verdict.label for verdict in found])]
    each = [_agreement(name, cases, [verdict.readings[at] for verdict in found]) for at, name in enumerate(names)]
    return [*each, _agreement(TOGETHER, cases, [verdict.label for verdict in found])]


def _label(given: Sequence[Reading | Failed], min_confidence: float) -> Reading | Failed:
    readings = [each for each in given if isinstance(each, Reading)]
    if failed := next((each for each in given if isinstance(each, Failed)), None):
        return failed
    answers = {reading.answer for reading in readings}
    if None in answers:
        return Failed(UNDECIDED)
    if len(answers) > 1:
        return Failed(DISAGREE)
    mean = Reading.mean(readings)
    return mean if max(mean.probabilities.values()) >= min_confidence else Failed(UNSURE)


def _agreement(name: str, cases: Sequence[Case], given: Sequence[Reading | Failed]) -> Agreement:
    answered = [
        (case.question, reading.answer)
        for case, reading in zip(cases, given, strict=True)
        if isinstance(reading, Reading) and reading.answer is not None
    ]
    if not (count := len(answered)):
        return Agreement(name, len(cases), 0, 0, None, None, None)
    agreed = sum(question.answer == answer for question, answer in answered)
    labels: dict[frozenset[str], Counter[str | None]] = defaultdict(Counter)
    for question, _ in answered:
        labels[frozenset(question.keys)][question.answer] += 1
    majority = sum(max(counts.values()) for counts in labels.values()) / count
    middle, half = agreed + _Z**2 / 2, _Z * sqrt(agreed * (count - agreed) / count + _Z**2 / 4)
    interval = max(0.0, (middle - half) / (count + _Z**2)), min(1.0, (middle + half) / (count + _Z**2))
    return Agreement(name, len(cases), count, agreed, agreed / count, interval, majority)
