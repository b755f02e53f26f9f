"""Nothing is trained on and then scored on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from curation.duplicates.survey import Survey
from curation.duplicates.words import words_of
from curation.leaks.guard import Guard
from curation.stages.guard import Guarded
from curation.stages.overlap import OVERLAP, Overlap
from curation.stages.stage import Drop, Group, Ledger, Stage, run
from sources.benchmarks import Benchmark
from sources.record import Record
from sources.sameness import asked, compared_text

BENCHMARK = "benchmark"


@dataclass(frozen=True)
class Screened:
    kept: list[Record]
    removed: Counter[str]  # By what they matched.
    items: list[str]


class Screen:
    """Turns away records that leak a benchmark item or are like a protected record, with the stages of a build."""

    def __init__(self, benchmarks: Sequence[Benchmark]) -> None:
        self._guarded: list[Stage] = [Guarded(Guard(benchmarks))] if benchmarks else []
        self._protected: list[Record] = []
        self._partitions: list[str] = []
        self._items: dict[tuple[bytes, bytes], str] = {}

    def protect_items(self, benchmark: str, records: Sequence[Record]) -> None:
        """The guard passes over items that are too short to prove a leak, but a copy of one must not be trained on."""
        for number, record in enumerate(records, 1):
            self._items |= dict.fromkeys(_questions(record), str(record.meta.get("id", f"{benchmark}:{number}")))

    def protect(self, partition: str, records: Sequence[Record]) -> None:
        self._protected += records
        self._partitions += [partition] * len(records)

    def sift(self, records: Sequence[Record]) -> Screened:
        survey = Survey([*((record, 0) for record in self._protected), *((record, 1) for record in records)])
        stages: list[Stage] = [*self._guarded, self._without_items, Overlap(survey, self._partitions.__getitem__)]
        groups = (Group([record], [place]) for place, record in enumerate(records, len(self._protected)))
        drops: list[Drop] = []
        kept = [group.records[0] for group in run(groups, stages, Ledger(drops.append))]
        removed = Counter(str(drop.matched) if drop.reason == OVERLAP else BENCHMARK for drop in drops)
        return Screened(kept, removed, sorted({str(drop.matched) for drop in drops if drop.reason != OVERLAP}))

    def _without_items(self, groups: Iterable[Group]) -> Iterator[Group | Drop]:
        asked_by_items = {question for _, question in self._items}
        for group in groups:
            record, item = group.records[0], None
            if not asked_by_items.isdisjoint(asked(record)):
                item = next(filter(None, map(self._items.get, _questions(record))), None)
            yield from group.dropped(BENCHMARK, item) if item else [group]


def _questions(record: Record) -> list[tuple[bytes, bytes]]:
    state = words_of([compared_text(record)]).bare().tobytes()
    return [(state, question) for question in asked(record)]
