"""The leak check for records in memory."""

from collections.abc import Sequence
from typing import Any

from curation.leaks.index import Reference
from curation.leaks.items import read_items
from curation.leaks.scan.block import scan_block
from curation.leaks.scan.detect import DETECTORS
from sources.benchmarks import Benchmark
from sources.errors import CurateError
from sources.io.output import sha256
from sources.record import Record

_BATCH = 2_000


class Guard:
    """It scans the very lines that would be written, so a file of the records that it passes is clean."""

    def __init__(self, benchmarks: Sequence[Benchmark]) -> None:
        self._benchmarks = benchmarks
        self._reference = Reference.of(read_items(benchmarks))
        self._unchecked = self._reference.unchecked()
        if len(self._unchecked) == len(self._reference.items):
            raise CurateError(
                "No benchmark item has three words to look for, so nothing can be checked. Check the benchmark."
            )

    def check(self, records: Sequence[Record]) -> list[str | None]:
        """For each record, the name of an item that it leaks, or None."""
        leaked: list[str | None] = [None] * len(records)
        for start in range(0, len(records), _BATCH):
            lines = b"".join(record.to_line() for record in records[start : start + _BATCH])
            result = scan_block(lines, self._reference.index)
            if result.fault:
                raise ValueError(f"record {start + result.rows + 1} is nested too deep to be written")
            for findings in result.findings:
                for finding in findings[findings["score"].argsort(kind="stable")]:
                    leaked[start + finding["row"]] = self._reference.owners(finding["part"])[0].name
        return leaked

    @property
    def summary(self) -> dict[str, Any]:
        """What was checked against, for a manifest. It holds no path of this machine."""
        items = self._reference.items
        benchmarks = [
            {
                "name": benchmark.name,
                "items": sum(item.benchmark == benchmark.name for item in items),
                "caveat": benchmark.caveat,
                "sha256": [sha256(path) for path in benchmark.files],
            }
            for benchmark in self._benchmarks
        ]
        return {"benchmarks": benchmarks, "detectors": list(DETECTORS), "unchecked": self._unchecked}
