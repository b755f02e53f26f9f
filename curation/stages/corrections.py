"""Apply what a person decided in a review's CSV: new labels, and rows to drop."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from curation.labels.corrections import CHECKED, Corrections
from curation.labels.tasks import typed_label
from curation.stages.stage import Drop, Group, id_of
from sources.record import Question, Record

DROPPED = "dropped in the corrections"


class Corrected:
    def __init__(self, corrections: Corrections, levels: Sequence[str] | None = None) -> None:
        """`levels` are those of the family's table, if it has any."""
        self._corrections, self._levels = corrections, levels
        self.relabelled = 0

    def __call__(self, groups: Iterable[Group]) -> Iterator[Group | Drop]:
        for group in groups:
            records = [self.corrected(record) for record in group.records]
            yield from (Drop(DROPPED, id_of(old)) for old, new in zip(group.records, records, strict=True) if not new)
            if any(records):
                places = [place for place, record in zip(group.places, records, strict=False) if record]
                yield Group([record for record in records if record], places)

    def corrected(self, record: Record) -> Record | None:
        """The record with its new labels, or None if it is dropped."""
        settled = {name: self._corrections.settle(record, name, self._levels) for name in record.questions}
        if any(dropped for _, dropped in settled.values()):
            return None
        chosen = {name: key for name, (key, _) in settled.items() if key is not None}
        if not chosen:
            return record
        self.relabelled += any(record.questions[name].answer != key for name, key in chosen.items())
        questions = record.questions | {name: _answered(record.questions[name], key) for name, key in chosen.items()}
        meta = record.meta | {CHECKED: {name: record.questions[name].label for name in chosen}}
        return msgspec.structs.replace(record, questions=questions, meta=meta)


def _answered(question: Question, key: str) -> Question:
    if question.answer == key:
        return question
    return msgspec.structs.replace(question, label=typed_label(question, key), target=None)
