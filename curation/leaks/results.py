"""What a leak check returns."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, compress
from pathlib import Path
from typing import Any, Literal, overload

import msgspec
import numpy as np

from curation.leaks.index import Reference
from curation.leaks.passages import Passage, side_by_side
from curation.leaks.scan.block import FINDING, Scanned
from curation.leaks.scan.detect import DETECTORS
from sources.io.rows import Row, named_rows

_BATCH, _DIGITS = 10_000, 3


class Leak(msgspec.Struct, omit_defaults=True):
    file: str
    row: int  # The n-th record of the file, from 1. A title, header or note is row 0.
    item: str
    score: float  # How much of the item's text is in the row.
    detector: str
    benchmark: str
    also: tuple[str, ...] = ()  # Other items with the very same text.
    passage: Passage | None = None
    item_passage: Passage | None = None
    line: int | None = None
    id: str | None = None  # The row's own.

    @property
    def place(self) -> str:
        if not self.row:
            return f"{self.file}, line {self.line}, outside the rows"
        more = [f"line {self.line}"] * (self.line not in (None, self.row)) + [f"id {self.id}"] * bool(self.id)
        return ", ".join([self.file, f"row {self.row}", *more])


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
    restates: bool | None = None  # A teacher's opinion.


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
    cutoff: float = 0.0
    teacher_usage: Any = None  # What asking a teacher cost, if one was named.


class Leaks(Sequence[Leak]):
    """The scan's findings in the order of the data, then any `added`.

    Each is made when asked for, so millions take little memory.
    """

    def __init__(self, scanned: Scanned, reference: Reference, files: Sequence[FileCount]) -> None:
        self._findings = np.concatenate([np.empty(0, FINDING), *scanned.findings])
        self._passages, self._reference, self._files = scanned.passages, reference, files
        self._first_rows = np.cumsum([0, *(file.rows for file in files)])
        self._owners = cache(self._name_owners)
        self._added: list[tuple[Leak, int | None]] = []  # With its item's number.
        self.places: dict[tuple[str, int], tuple[int, str | None]] = {}  # The line and id of a file's row.

    def __len__(self) -> int:
        return len(self._findings) + len(self._added)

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

    @property
    def added(self) -> list[Leak]:
        """Those outside the rows, and those that only a verdict names."""
        return [leak for leak, _ in self._added]

    def add(self, leak: Leak, item: int | None) -> None:
        self._added.append((leak, item))

    def drop(self, marks: Sequence[bool] | np.ndarray) -> int:
        """Forget each finding that is marked. Returns how many were."""
        kept, before = ~np.asarray(marks, bool), len(self)
        numbers = np.cumsum(kept) - 1
        self._passages = {int(numbers[number]): text for number, text in self._passages.items() if kept[number]}
        self._added = list(compress(self._added, kept[len(self._findings) :]))
        self._findings = self._findings[kept[: len(self._findings)]]
        return before - len(self)

    def scores(self) -> np.ndarray:
        """As they are shown."""
        return np.r_[np.round(self._findings["score"].astype(float), _DIGITS), [leak.score for leak in self.added]]

    def briefly(self) -> Iterator[Leak]:
        """Without their passages, which take longest to make."""
        return chain.from_iterable(self.batches(passages=False))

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
        named = {(leaks[0].benchmark, leaks[0].item): place for place, (_, leaks) in enumerate(groups)}
        for leak in self[len(self._findings) :]:
            if (place := named.setdefault((leak.benchmark, leak.item), len(groups))) == len(groups):
                groups.append((0, []))
            groups[place] = groups[place][0] + 1, [*groups[place][1], leak][:most_each]
        return groups[:most_items]

    def rows_in(self, file: int) -> np.ndarray:
        """The numbers of the rows of the n-th file that leak."""
        first, end = self._first_rows[file : file + 2]
        rows = self._findings["row"]
        rows = rows[bisect_left(rows, first) : bisect_left(rows, end)]
        rows = rows[np.diff(rows, prepend=-1) > 0] - first + 1
        added = [leak.row for leak in self.added if leak.row and leak.file == self._files[file].file]
        return np.union1d(rows, added) if added else rows

    def items(self) -> set[int]:
        parts = np.flatnonzero(np.bincount(self._findings["part"]))
        added = {item for _, item in self._added if item is not None}
        return self._reference.items_with(self._reference.index.parts["text"][parts]) | added

    def make(
        self, file: str, row: int, part: int, score: float, detector: int, passage: tuple[int, bytes] | None
    ) -> Leak:
        item, benchmark, also = self._owners(part)
        leak = Leak(file, row, item, round(score, _DIGITS), DETECTORS[detector], benchmark, also)
        if passage:
            texts = passage[1], self._reference.wording(part)
            leak.passage, leak.item_passage = side_by_side(*texts, in_any_order=leak.detector == "minhash")
        return leak

    def _name_owners(self, part: int) -> tuple[str, str, tuple[str, ...]]:
        first, *others = self._reference.owners(part)
        return first.name, first.benchmark, tuple(other.name for other in others)

    def _make(self, numbers: np.ndarray, passages: bool = True) -> list[Leak]:
        scanned = numbers[numbers < len(self._findings)]
        found = self._findings[scanned]
        files = np.searchsorted(self._first_rows, found["row"], "right") - 1
        columns = (
            scanned,
            files,
            found["row"] - self._first_rows[files] + 1,
            found["part"],
            found["score"],
            found["detector"],
        )
        made = (
            self.make(
                self._files[file].file, row, part, score, detector, self._passages.get(number) if passages else None
            )
            for number, file, row, part, score, detector in zip(*(column.tolist() for column in columns), strict=True)
        )
        count = len(self._findings)
        leaks = [next(made) if number < count else self._added[number - count][0] for number in numbers.tolist()]
        for leak in leaks if self.places else ():
            leak.line, leak.id = self.places.get((leak.file, leak.row), (leak.line, None))
        return leaks


@dataclass
class LeakReport:
    leaks: Leaks
    files: list[FileCount]
    benchmarks: list[BenchmarkCount]
    items_sharing_8_words: int  # The classic measure, boilerplate and all.
    stock: list[StockText]
    unchecked: list[str]  # Items that only an exact copy of their whole row can reveal.
    checked: list[str]  # The paths, as they were named.
    fields: Sequence[str] = ()
    columns: Sequence[str] = ()  # Names for the columns of tables that have no header.
    not_read: list[Path] = field(default_factory=list)  # Cards, pictures, curate's own output and excluded files.
    under_threshold: int = 0  # Findings that the user's threshold set aside.
    excused: int = 0  # Findings that a verdict calls innocent.
    review: Review | None = None
    to_review: Path | None = None
    cleaned: Path | None = None

    def read(self, file: str) -> Iterator[Row]:
        """A checked file's rows, numbered as in the findings."""
        return named_rows(Path(file), self.fields, self.columns)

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
