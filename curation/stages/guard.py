"""Drop each group that leaks a benchmark item."""

from collections.abc import Iterable, Iterator
from itertools import islice

from curation.leaks.guard import Guard
from curation.stages.stage import Drop, Group, batches, id_of

LEAK = "leaks a benchmark item"


class Guarded:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self.leaks: dict[str, str] = {}  # The item that each leaking record holds, by record id.

    def __call__(self, groups: Iterable[Group]) -> Iterator[Group | Drop]:
        for batch in batches(groups):
            items = self._guard.check([record for group in batch for record in group.records])
            if not any(items):
                yield from batch
                continue
            unread = iter(items)
            for group in batch:
                held = zip(group.records, islice(unread, len(group.records)), strict=True)
                if leaks := {str(id_of(record)): item for record, item in held if item}:
                    self.leaks |= leaks
                    yield from group.dropped(LEAK, next(iter(leaks.values())))
                else:
                    yield group
