"""A stage takes a stream of groups, and keeps, changes or drops each. `run` chains stages and counts what they drop."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

import msgspec

from sources.record import Record


class Drop(msgspec.Struct, frozen=True, gc=False):
    """One row that goes no further."""

    reason: str
    row: str | None = None  # Its id, if it has one.
    matched: str | None = None  # The row or benchmark item that it was dropped for.


class Group(msgspec.Struct, frozen=True, gc=False):
    """Records that belong together, such as a minimal pair."""

    records: list[Record]
    places: Sequence[int] = ()  # Where each record stands in the survey that it came from, if it came from one.

    def dropped(self, reason: str, matched: str | None = None) -> list[Drop]:
        return [Drop(reason, id_of(record), matched) for record in self.records]


class Stage(Protocol):
    def __call__(self, groups: Iterable[Group]) -> Iterator[Group | Drop]:
        """Yield each group that stays, changed or not, and a `Drop` for each record that does not."""
        ...


class Ledger:
    """What was dropped: counted by reason, and passed on one by one to whoever keeps a list."""

    def __init__(self, listener: Callable[[Drop], object] | None = None) -> None:
        self.counts = Counter[str]()
        self._listener = listener

    def kept(self, stream: Iterable[Group | Drop]) -> Iterator[Group]:
        for each in stream:
            if isinstance(each, Group):
                yield each
            else:
                self.counts[each.reason] += 1
                if self._listener:
                    self._listener(each)


def run(stream: Iterable[Group | Drop], stages: Sequence[Stage], ledger: Ledger) -> Iterator[Group]:
    """The groups that pass every stage in turn. Nothing is read until they are asked for."""
    groups = ledger.kept(stream)
    for stage in stages:
        groups = ledger.kept(stage(groups))
    return groups


def batches(groups: Iterable[Group], records: int = 2000) -> Iterator[list[Group]]:
    """Whole groups, about that many records at a time, for a stage that works in bulk."""
    batch, room = [], records
    for group in groups:
        batch.append(group)
        room -= len(group.records)
        if room <= 0:
            yield batch
            batch, room = [], records
    if batch:
        yield batch


def id_of(record: Record) -> str | None:
    return None if (given := record.meta.get("id")) is None else str(given)
