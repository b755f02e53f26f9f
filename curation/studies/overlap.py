"""Nothing is trained on and then scored on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from curation.build.dedup import Index, sketch
from curation.leaks import Guard
from sources.benchmarks import Benchmark
from sources.record import Record
from sources.sameness import asked, compared_text, folded

BENCHMARK = "benchmark"


@dataclass(frozen=True)
class Screened:
    kept: list[Record]
    removed: Counter[str]  # By what they matched.
    items: list[str]


class Screen:
    """Turns away records that leak a benchmark item, or that share a group or a state with a protected record.

    States are compared by the rule that builds use, so guarded builds pass whole, and records that merely share a
    template are not taken for copies.
    """

    def __init__(self, benchmarks: Sequence[Benchmark]) -> None:
        self._guard = Guard(benchmarks) if benchmarks else None
        self._index = Index()
        self._partitions: list[str] = []
        self._groups: dict[tuple[str, str], str] = {}
        self._items: dict[tuple[str, bytes], str] = {}

    def protect_items(self, benchmark: str, records: Sequence[Record]) -> None:
        """The guard passes over items that are too short to prove a leak, but a copy of one must not be trained on."""
        for number, record in enumerate(records, 1):
            self._items |= dict.fromkeys(_questions(record), str(record.meta.get("id", f"{benchmark}:{number}")))

    def protect(self, partition: str, records: Sequence[Record]) -> None:
        # The index forgives likeness within a group, and here nothing is forgiven.
        self._index.add(replace(each, group=f"\0{each.group}") for each in sketch(records))
        self._partitions += [partition] * len(records)
        self._groups |= {(record.family, record.group): partition for record in records}

    def sift(self, records: Sequence[Record]) -> Screened:
        items = self._guard.check(records) if self._guard else [None] * len(records)
        items = [item or self._copied(record) for record, item in zip(records, items, strict=True)]
        kept, removed = [], Counter[str]()
        for record, item, match in zip(records, items, map(self._index.match, sketch(records)), strict=True):
            held_out = self._partitions[match.place] if match else self._groups.get((record.family, record.group))
            if matched := BENCHMARK if item else held_out:
                removed[matched] += 1
            else:
                kept.append(record)
        return Screened(kept, removed, sorted(set(filter(None, items))))

    def _copied(self, record: Record) -> str | None:
        return next(filter(None, map(self._items.get, _questions(record))), None) if self._items else None


def _questions(record: Record) -> list[tuple[str, bytes]]:
    state = folded(compared_text(record))
    return [(state, question) for question in asked(record)]
