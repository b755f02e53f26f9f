"""The blind second reading: a teacher answers a record's questions without seeing its labels."""

from collections.abc import Sequence

from curation.teachers.answers import NOT_ASKED, Case, Failed, Reader, Reading
from sources.record import Question, Record

DISPUTED = "the second reading gave another answer"
UNSTEADY = "the second reading changed with the order of the options"


def second_reading(reader: Reader, records: Sequence[Record], title: str) -> list[str | None]:
    """For each record, why it fails, or None if every question got its label in both option orders."""
    cases = [Case(record.state, question) for record in records for question in record.questions.values()]
    readings = iter(reader.read(cases, title))
    faults = ([_fault(next(readings), question) for question in record.questions.values()] for record in records)
    return [next(filter(None, found), None) for found in faults]


def _fault(reading: Reading | Failed, question: Question) -> str | None:
    if isinstance(reading, Failed):
        # A dry run counts on every row passing.
        return None if reading.reason == NOT_ASKED else f"in the second reading, {reading.reason}"
    if not reading.steady:
        return UNSTEADY
    return None if reading.answer == question.answer else DISPUTED
