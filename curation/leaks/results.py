"""What a leak check returns."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, overload

import msgspec
import numpy as np

from curation.leaks.index import Reference
from curation.leaks.passages import Passage, side_by_side
from curation.leaks.scan.block import FINDING, Scanned
from curation.leaks.scan.detect import DETECTORS

_BATCH = 10_000


class Leak(msgspec.Struct, omit_defaults=True):
    file: str
    row: int  # The n-th record of the file, from 1.
    item: str
    score: float  # How much of the item's text is in the row.
    detector: str
    benchmark: str
    also: tuple[str, ...] = ()  # Other items with the very same text.
    passage: Passage | None = None
    item_passage: Passage | None = None


class FileCount(msgspec.Struct):
    file: str
    rows: int
    rows_without_text: int
    leaking_rows: int = 0


class BenchmarkCount(msgspec.Struct):
    name: str
    caveat: str | None
    items: int
    leaked: int


class StockText(msgspec.Struct):
    """An instruction or option list that many items share. Rows that hold it are not leaks for that."""

    text: str
    rows: int


class Lookalike(msgspec.Struct):
    file: str
    row: int
    item: str
    similarity: float
    text: str
    item_text: str
    also: list[str]  # The next most alike items, of those alike enough.


class Resemblance(msgspec.Struct):
    benchmark_family: str
    family: str
    similarity: float  # The mean, over the benchmark family's items, of the cosine to the nearest row.


class Review(msgspec.Struct):
    """What embeddings suggest. None of it is proof, so none of it changes the status."""

    model: str
    rows: int  # How many rows are like an item. `lookalikes` holds the most alike.
    lookalikes: list[Lookalike]
    families: list[Resemblance]


class Leaks(Sequence[Leak]):
    """Findings in the order of the data. Each is made when asked for, so millions take little memory."""

    def __init__(self, scanned: Scanned, reference: Reference, files: Sequence[FileCount]) -> None:
        self._findings = np.concatenate([np.empty(0, FINDING), *scanned.findings])
        self._passages, self._reference, self._files = scanned.passages, reference, files
        self._first_rows = np.cumsum([0, *(file.rows for file in files)])
        self._owners = cache(self._name_owners)

    def __len__(self) -> int:
        return len(self._findings)

    @overload
    def __getitem__(self, number: int) -> Leak: ...
    @overload
    def __getitem__(self, number: slice) -> list[Leak]: ...
    def __getitem__(self, number: int | slice) -> Leak | list[Leak]:
        chosen = range(len(self))[number]
        return self._make(np.array(chosen, int)) if isinstance(chosen, range) else self._make(np.array([chosen]))[0]

    def __iter__(self) -> Iterator[Leak]:
        for batch in self.batches():
            yield from batch

    def __repr__(self) -> str:
        return f"<{len(self)} leaks>"

    def batches(self, passages: bool = True) -> Iterator[list[Leak]]:
        for start in range(0, len(self), _BATCH):
            yield self._make(np.arange(start, min(start + _BATCH, len(self))), passages)

    def by_item(self, most_items: int, most_each: int) -> list[tuple[int, list[Leak]]]:
        """For each item, in the order met, how many rows leak it and the first of those."""
        items = self._reference.index.parts["item"][self._findings["part"]]
        first = np.full(len(self._reference.items), len(items))
        for start in range(0, len(items), _BATCH):
            np.minimum.at(first, items[start : start + _BATCH], np.arange(start, min(start + _BATCH, len(items))))
        groups = []
        for number in np.sort(first[first < len(items)])[:most_items]:
            numbers = np.flatnonzero(items == items[number])
            groups.append((len(numbers), self._make(numbers[:most_each])))
        return groups

    def rows_in(self, file: int) -> np.ndarray:
        """The numbers of the rows of the n-th file that leak."""
        first, end = self._first_rows[file : file + 2]
        rows = self._findings["row"]
        rows = rows[bisect_left(rows, first) : bisect_left(rows, end)]
        return rows[np.diff(rows, prepend=-1) > 0] - first + 1

    def items(self) -> set[int]:
        parts = np.flatnonzero(np.bincount(self._findings["part"]))
        return self._reference.items_with(self._reference.index.parts["text"][parts])

    def _name_owners(self, part: int) -> tuple[str, str, tuple[str, ...]]:
        first, *others = self._reference.owners(part)
        return first.name, first.benchmark, tuple(other.name for other in others)

    def _make(self, numbers: np.ndarray, passages: bool = True) -> list[Leak]:
        found = self._findings[numbers]
        files = np.searchsorted(self._first_rows, found["row"], "right") - 1
        rows, scores = found["row"] - self._first_rows[files] + 1, np.round(found["score"].astype(float), 3)
        columns = numbers, files, rows, found["part"], scores, found["detector"]
        leaks = []
        for number, file, row, part, score, detector in zip(*(column.tolist() for column in columns), strict=True):
            item, benchmark, also = self._owners(part)
            leak = Leak(self._files[file].file, row, item, score, DETECTORS[detector], benchmark, also)
            if passages and number in self._passages:
                texts = self._passages[number][1], self._reference.wording(part)
                leak.passage, leak.item_passage = side_by_side(*texts, in_any_order=leak.detector == "minhash")
            leaks.append(leak)
        return leaks


@dataclass
class LeakReport:
    leaks: Leaks
    files: list[FileCount]
    benchmarks: list[BenchmarkCount]
    items_sharing_8_words: int  # The classic measure, boilerplate and all.
    stock: list[StockText]
    unchecked: list[str]  # Items too short to look for.
    not_read: list[Path] = field(default_factory=list)  # Files in a named folder that are in no data format.
    review: Review | None = None
    cleaned: Path | None = None

    @property
    def status(self) -> Literal["clean", "leaks"]:
        return "leaks" if self.leaks else "clean"

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    @property
    def leaking_rows(self) -> int:
        return sum(file.leaking_rows for file in self.files)

    @property
    def items(self) -> int:
        return sum(benchmark.items for benchmark in self.benchmarks)

    @property
    def leaked_items(self) -> int:
        return sum(benchmark.leaked for benchmark in self.benchmarks)
