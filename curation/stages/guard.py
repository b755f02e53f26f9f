"""Drop each group that leaks a benchmark item."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from curation.leaks.guard import Guard
from curation.stages.stage import Drop, Group, batches, id_of
from sources.benchmarks import Benchmark, BenchmarkUnavailable, guarded_benchmarks
from sources.errors import CurateError
from sources.io.memory import Data, as_paths

LEAK = "leaks a benchmark item"


def guarded_against(guard: bool, added: Data, only: Data, data_dir: Path | str | None) -> list[Benchmark] | None:
    """The benchmarks that a command's flags ask for, or None if its guard is off."""
    added, only = as_paths(added, "benchmark"), as_paths(only, "benchmark")
    if (added or only) and not guard:
        raise CurateError("A benchmark is named, but the guard is off. Leave out --benchmark or --no-guard.")
    try:
        return guarded_benchmarks(added, only, Path(data_dir) if data_dir else None) if guard else None
    except BenchmarkUnavailable as error:
        raise CurateError(f"{error}\nOr go unchecked, with --no-guard.") from None


def open_guard(guard: bool, added: Data, only: Data, data_dir: Path | str | None) -> Guard | None:
    benchmarks = guarded_against(guard, added, only, data_dir)
    return None if benchmarks is None else Guard(benchmarks)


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
