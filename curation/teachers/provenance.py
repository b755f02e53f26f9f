"""The mark that a teacher leaves on a row, and the count of such marks for a dataset card."""

from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec

from curation.teachers.results import Credit, Mark
from sources.record import Record

KEY = "teacher"


def marked(record: Record, mark: Mark) -> Record:
    """A record keeps its earlier marks, since a labelled row may be rewritten later."""
    marks = [*_marks(record), mark]
    return msgspec.structs.replace(record, meta=record.meta | {KEY: msgspec.json.decode(msgspec.json.encode(marks))})


class Credits:
    """Counts the marks on the records that a build writes."""

    def __init__(self) -> None:
        self._counts = Counter[Mark]()

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            if KEY in record.meta:
                self._counts.update(msgspec.structs.replace(mark, questions=()) for mark in _marks(record))

    def listed(self) -> list[Credit]:
        return [Credit(mark, records) for mark, records in self._counts.items()]


def share(rejected: int, kept: int) -> float:
    return round(rejected / max(rejected + kept, 1), 3)


def _marks(record: Record) -> Sequence[Mark]:
    try:
        return msgspec.convert(record.meta.get(KEY, ()), list[Mark])
    except msgspec.ValidationError:  # The key is the user's own.
        return ()
