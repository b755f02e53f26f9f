"""Where each record of an audit stands in the user's files."""

import sys
from array import array

from curation.audit.findings import Row
from sources.formats.examples import Example
from sources.record import Record


class Places:
    def __init__(self) -> None:
        self._files: list[str] = []
        self._numbers = array("q")
        self._ids: list[str | None] = []
        self._labels: list[str] = []

    def add(self, file: str, example: Example, record: Record) -> None:
        self._files.append(file)
        self._numbers.extend((example.row, example.line))
        self._ids.append(example.id)
        self._labels.append(example.label or sys.intern(", ".join(str(q.answer) for q in record.questions.values())))

    def row(self, place: int, matched: int | None = None) -> Row:
        row, line = self._numbers[2 * place : 2 * place + 2]
        return Row(self._files[place], row, line, self._ids[place], None if matched is None else self.row(matched))

    def label(self, place: int) -> str:
        return self._labels[place]
