"""One family's records, counted as they pass, with a sample of whole groups to look for shortcuts in."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from curation.audit.findings import MakeUp
from generators.shortcuts import shortcuts
from sources.family import Partition
from sources.record import Question, Record

_SAMPLE = 20_000  # Records. The sample is halved whenever it grows past this many.
_QUESTIONS_HELD = 1024


class Asked(NamedTuple):
    type: str
    keys: tuple[str, ...]
    answer: str | None


class Census:
    def __init__(self, family: str) -> None:
        self.family = family
        self.records = Counter[Partition]()
        self._asked, self._lengths = Counter[Asked](), Counter[int]()
        self._questions: dict[int, tuple[Question, Asked]] = {}  # A table's rows share a few.
        self._sample: list[tuple[int, Record]] = []
        self._below = 1 << 32

    def add(self, record: Record, partition: Partition, words: int) -> None:
        self.records[partition] += 1
        self._lengths[words] += 1
        for question in record.questions.values():
            if id(question) not in self._questions:
                if len(self._questions) > _QUESTIONS_HELD:
                    self._questions.clear()
                self._questions[id(question)] = question, Asked(question.type, tuple(question.options), question.answer)
            self._asked[self._questions[id(question)][1]] += 1
        if (turn := crc32(record.group.encode(errors="replace"))) < self._below:
            self._sample.append((turn, record))
            if len(self._sample) > _SAMPLE:
                self._below //= 2
                self._sample = [each for each in self._sample if each[0] < self._below]

    @property
    def labelled(self) -> Counter[Asked]:
        return Counter({asked: count for asked, count in self._asked.items() if asked.answer is not None})

    def make_up(self) -> MakeUp:
        types, labels, positions = Counter[str](), Counter[str](), Counter[int]()
        for asked, count in self._asked.items():
            types[asked.type] += count
            if asked.answer is not None:
                labels[asked.answer] += count
                if asked.type == "choice":
                    positions[asked.keys.index(asked.answer) + 1] += count
        return MakeUp(
            self.family,
            records=dict(self.records),
            questions=dict(types),
            words={"median": next(self._from(0.5)), "p95": next(self._from(0.95)), "most": max(self._lengths)},
            labels=dict(labels.most_common()),
            positions=dict(sorted(positions.items())),
            shortcuts=shortcuts(record for _, record in self._sample),
            same_options=len({frozenset(asked.keys) for asked in self._asked}) == 1,
        )

    def _from(self, share: float) -> Iterator[int]:
        """The lengths of states past this share of them, from short to long."""
        left = share * self.records.total()
        for length, count in sorted(self._lengths.items()):
            if (left := left - count) < 0:
                yield length
