"""Draw one family's share of one partition, replacing what the filters drop."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from curation.build.dedup import DUPLICATE, Index, sketch, without_repeats
from curation.leaks import Guard
from sources.record import Record

LEAK = "leaks a benchmark item"
_BATCH = 512
# A stream that gives nothing new for this many groups has run dry, even if it is endless.
_PATIENCE = 5000


@dataclass
class Tally:
    asked: int | None  # None means all that there is.
    records: int = 0
    questions: int = 0
    dropped: dict[str, int] = field(default_factory=Counter)  # Records, by reason.

    @property
    def missing(self) -> int:
        return 0 if self.asked is None else max(0, self.asked - self.records)


@dataclass
class Filters:
    index: Index
    guard: Guard | None
    leaks: dict[str, str] = field(default_factory=dict)  # The item that each dropped record leaks, by record id.


def draw(groups: Iterator[list[Record] | str], tally: Tally, filters: Filters) -> Iterator[list[Record]]:
    """Yield batches of records until `tally` has what it asked for. A group is kept or dropped whole."""
    barren = 0
    while (tally.asked is None or tally.missing) and (batch := _take(groups, min(tally.missing or _BATCH, _BATCH))):
        kept = list(_sift(batch, tally, filters))
        yield kept
        barren = 0 if kept else barren + sum(isinstance(group, list) for group in batch)
        if tally.asked is not None and barren >= _PATIENCE:
            return


def _take(groups: Iterator[list[Record] | str], records: int) -> list[list[Record] | str]:
    batch: list[list[Record] | str] = []
    for group in groups:
        batch.append(group)
        records -= 0 if isinstance(group, str) else len(group)
        if records <= 0:
            break
    return batch


def _sift(batch: list[list[Record] | str], tally: Tally, filters: Filters) -> Iterator[Record]:
    records = [record for group in batch if isinstance(group, list) for record in group]
    items = iter(filters.guard.check(records) if filters.guard else [None] * len(records))
    sketches = sketch(records)
    for group in batch:
        if isinstance(group, str):
            tally.dropped[group] += 1
            continue
        leaks = {str(record.meta.get("id")): item for record, item in zip(group, items, strict=False) if item}
        sketched = [next(sketches) for _ in group]
        filters.leaks |= leaks
        if reason := LEAK if leaks else filters.index.clash(sketched):
            tally.dropped[reason] += len(group)
            continue
        distinct = without_repeats(group, sketched)
        if len(distinct) < len(group):
            tally.dropped[DUPLICATE] += len(group) - len(distinct)
        filters.index.add(sketched)
        for record in _fitted(distinct, tally.missing):
            tally.records += 1
            tally.questions += len(record.questions)
            yield record


def _fitted(group: list[Record], room: int) -> list[Record]:
    """The last group is cut to fit, but only between its pairs."""
    if not 0 < room < len(group):
        return group
    pairs = {str(record.meta.get("pair_id")) for record in group[:room]}
    return [record for record in group if str(record.meta.get("pair_id")) in pairs]
