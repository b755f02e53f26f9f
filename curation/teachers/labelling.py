"""Give a label and a soft target to each question that has none."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from curation.teachers import provenance
from curation.teachers.answers import Case, Failed, Reader, Reading
from curation.teachers.cache import cache_key
from curation.teachers.panel import Verdict, agreements, verdicts
from curation.teachers.prompts import READ_VERSION
from curation.teachers.results import Agreement, Mark
from curation.teachers.settings import CHECKED
from sources.family import stable_hash
from sources.record import Question, Record
from sources.sameness import asked, compared_text

_DIGITS = 6


@dataclass(frozen=True)
class SetAside:
    record: Record
    reason: str


def check_teachers(
    readers: Sequence[Reader], records: Sequence[Record], most: int = CHECKED, min_confidence: float = 0
) -> list[Agreement]:
    """Ask about a sample of the questions that have a label."""
    cases = [Case(record.state, q) for record in records for q in record.questions.values() if q.answer is not None]
    sample = sorted(cases, key=lambda case: stable_hash(case.state, case.question.instructions))[:most]
    if not sample:
        return []
    found = verdicts(readers, sample, "Checking on labelled rows", min_confidence)
    return agreements([reader.name for reader in readers], sample, found)


def unlabelled(record: Record) -> list[str]:
    return [name for name, question in record.questions.items() if question.answer is None]


def repeats(records: Sequence[Record]) -> list[bool]:
    """For each record, whether it lacks a label and another asks the same of the same text. A labelled one wins."""
    seen, repeated = set(), [False] * len(records)
    for at in sorted(range(len(records)), key=lambda at: bool(unlabelled(records[at]))):
        # Punctuation stays, since a sign or a decimal point can rightly change a label.
        key = cache_key(compared_text(records[at]).casefold().split(), asked(records[at]))
        repeated[at] = key in seen and bool(unlabelled(records[at]))
        seen.add(key)
    return repeated


def label_records(
    readers: Sequence[Reader], records: Sequence[Record], min_confidence: float = 0
) -> list[Record | SetAside]:
    """Each record with all of its questions labelled, or set aside. A label that it came with is never changed."""
    cases = [Case(record.state, record.questions[name]) for record in records for name in unlabelled(record)]
    found = iter(verdicts(readers, cases, "Labelling", min_confidence))
    names = tuple(reader.name for reader in readers)
    done = [_labelled(record, {name: next(found) for name in unlabelled(record)}, names) for record in records]
    rejected = sum(isinstance(each, SetAside) for each in done)
    share = provenance.share(rejected, sum(bool(unlabelled(record)) for record in records) - rejected)
    for at, (record, outcome) in enumerate(zip(records, done, strict=True)):
        if isinstance(outcome, Record) and (names_asked := unlabelled(record)):
            some = tuple(names_asked) if len(names_asked) < len(record.questions) else ()
            mark = Mark("labelled", names, READ_VERSION, rejected=share, questions=some)
            done[at] = provenance.marked(outcome, mark)
    return done


def with_label(question: Question, key: str, target: dict[str, float] | None = None) -> Question:
    label = key == "true" if question.type == "noul" else int(key) if question.type == "score" else key
    return msgspec.structs.replace(question, label=label, target=target)


def _labelled(record: Record, found: dict[str, Verdict], teachers: Sequence[str]) -> Record | SetAside:
    questions = dict(record.questions)
    for name, verdict in found.items():
        if isinstance(verdict.label, Failed):
            said = [
                {"teacher": teacher, "question": name, "probabilities": _target(reading)}
                for teacher, reading in zip(teachers, verdict.readings, strict=True)
                if isinstance(reading, Reading)
            ]
            meta = record.meta | ({"teachers_said": said} if said else {})
            return SetAside(msgspec.structs.replace(record, meta=meta), verdict.label.reason)
        questions[name] = with_label(questions[name], str(verdict.label.answer), _target(verdict.label))
    return msgspec.structs.replace(record, questions=questions)


def _target(reading: Reading) -> dict[str, float]:
    rounded = {key: round(probability, _DIGITS) for key, probability in reading.probabilities.items()}
    return {key: probability for key, probability in rounded.items() if probability}
