"""Records kept on disk, and read back in any order."""

from array import array
from functools import cached_property
from io import BufferedRandom, RawIOBase
from typing import Any

import msgspec

from sources.record import Content, Question, Record

_MOST_SHARED = 1024


class _Entry(msgspec.Struct, array_like=True, gc=False):
    state: Content
    questions: int | dict[str, Question]  # A number stands for questions that many records share.
    meta: dict[str, Any]
    extra: dict[str, Any]


_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(_Entry).decode


class Spool:
    def __init__(self, file: BufferedRandom) -> None:
        """Add every record before reading any."""
        self._file, self._ends = file, array("q", [0])
        self._numbers: dict[bytes, int] = {}
        self._shared: list[dict[str, Question]] = []

    def add(self, record: Record) -> None:
        number = self._numbers.get(key := _encode(record.questions))
        if number is None and len(self._shared) < _MOST_SHARED:
            number = self._numbers[key] = len(self._shared)
            self._shared.append(record.questions)
        entry = _Entry(record.state, record.questions if number is None else number, record.meta, record.extra)
        self._ends.append(self._ends[-1] + self._file.write(_encode(entry)))

    @cached_property
    def _raw(self) -> RawIOBase:
        """Reading ahead would be wasted."""
        self._file.flush()
        return self._file.raw

    def __getitem__(self, place: int) -> Record:
        start = self._raw.seek(self._ends[place])
        entry = _decode(self._raw.read(self._ends[place + 1] - start))
        questions = dict(self._shared[entry.questions]) if isinstance(entry.questions, int) else entry.questions
        return Record(entry.state, questions, entry.meta, entry.extra)
